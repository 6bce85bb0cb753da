"""The packages and scripts that a project's manifests declare."""

import json
import re
from collections.abc import Iterator
from fnmatch import translate
from typing import Any

from consolidator.files.toml import parse_toml
from consolidator.text.patterns import lazy
from consolidator.text.unicode import well_formed

Declared = set[tuple[str, str]]
"""`package` or `script`, and the name. A script's begins with its runner, as in `make lint`."""

MANIFESTS = (
    "package.json", "composer.json", "pyproject.toml", "Cargo.toml", "Pipfile", "go.mod", "Gemfile", "setup.py",
    "setup.cfg", "environment.y*ml", "*requirements*.txt", "*requirements*.in", "requirements/*.txt",
    "requirements/*.in", "*[Mm]akefile", "*.mk", "[Jj]ustfile",
)  # fmt: skip
_MANIFEST = lazy("|".join(translate(f"*/{pattern}") for pattern in MANIFESTS))
_REQUIREMENT = lazy(r"[A-Za-z0-9][\w.-]*")
_TARGETS = lazy(r"(?m)^([A-Za-z0-9_][\w./ -]*+):(?!=)")
_RECIPE = lazy(r"(?m)^@?([A-Za-z_][\w-]*+)[^:\n]*+:(?!=)")


def is_manifest(path: str) -> bool:
    return _MANIFEST.match(f"/{path}") is not None


def package_name(name: str) -> str:
    return name.lower().replace("_", "-")


def declared_in(path: str, text: str) -> Declared | None:
    """None for a file that does not parse, as during a merge: it says nothing about what has left."""
    file_name = path.rpartition("/")[2]
    if file_name.lower() == "justfile":
        return {("script", f"just {name}") for name in _RECIPE.findall(text)}
    if file_name.lower().endswith(("makefile", ".mk")):
        return {("script", f"make {name}") for names in _TARGETS.findall(text) for name in names.split()}
    try:
        table = json.loads(text) if file_name.endswith(".json") else {}
        packages = _listed(file_name, text) if not table else _dependencies(table)
        scripts = table.get("scripts", {}) if file_name == "package.json" else {}
        named_scripts = {("script", well_formed(f"npm {name}")) for name in scripts}
        return {("package", package_name(well_formed(name))) for name in packages} | named_scripts
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def _listed(file_name: str, text: str) -> list[str]:
    if file_name == "go.mod":
        modules = re.findall(r"(?m)^(?:require |[ \t]+)([\w.-]+/[\w./-]+) v", text)
        return [re.sub(r"/v\d+$", "", module).rpartition("/")[2] for module in modules]
    if file_name == "Gemfile":
        return re.findall(r"""(?m)^[ \t]*gem ["']([\w-]+)""", text)
    if file_name == "setup.py":
        return re.findall(r"""["']([A-Za-z][\w.-]*+)(?:[\[ <>=~!;][^"'\n]*+)?["'](?= *[,\]\n])""", text)
    if file_name.endswith((".txt", ".in", ".cfg", "ml")) and not file_name.endswith(".toml"):
        return [found[0] for line in text.split("\n") if (found := _REQUIREMENT.match(line.strip("- \t")))]
    return [] if file_name.endswith(".json") else list(_dependencies(parse_toml(text)))


def _dependencies(table: dict[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if key in ("optional-dependencies", "dependency-groups"):
            yield from (name for group in value.values() for name in _names(group))
        elif key.lower().endswith("dependencies") or key in ("require", "require-dev", "packages", "dev-packages"):
            yield from _names(value)
        elif isinstance(value, dict):
            yield from _dependencies(value)


def _names(listed: Any) -> list[str]:
    if isinstance(listed, dict):
        return list(listed)
    return [found[0] for item in listed if isinstance(item, str) and (found := _REQUIREMENT.match(item))]
