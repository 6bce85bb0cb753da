"""Package names in install commands, imports and manifests."""

import posixpath
import re
import sys

from consolidator.extract.steps import Edit
from consolidator.text.patterns import lazy

_INSTALLERS = {
    "npm": ("install", "i", "add"), "pnpm": ("add", "install", "i"), "yarn": ("add",), "bun": ("add", "install"),
    "pip": ("install",), "pip3": ("install",), "pipx": ("install",), "uv": ("add", "install"), "poetry": ("add",),
    "cargo": ("add", "install"), "go": ("get", "install"), "gem": ("install",), "bundle": ("add",),
    "composer": ("require",), "brew": ("install",), "apt": ("install",), "apt-get": ("install",),
    "conda": ("install",),
}  # fmt: skip
_OPTIONS_WITH_VALUE = {"-r", "-c", "-e", "-i", "-t", "-F", "--filter", "--group", "--features", "--index-url",
                       "--target", "--python", "--prefix", "--registry", "--path", "--version", "--extra"}  # fmt: skip
_NAME = lazy(r"(?:@[\w.-]+/)?[A-Za-z][\w./-]*")
_NODE_BUILTINS = {"fs", "path", "os", "url", "util", "crypto", "http", "https", "child_process", "events", "stream",
                  "assert", "net", "zlib", "buffer", "process", "readline", "bun"}  # fmt: skip
_LOCAL_NAMES = {"src", "app", "lib", "tests", "test", "utils", "config", "conftest", "std", "core", "crate", "self",
                "super", "alloc", "models", "components"}  # fmt: skip
_NOT_DEPENDENCIES = {"version", "name", "node", "python", "edition", "requires-python", "rust-version", "go",
                     "resolver"}  # fmt: skip

_JS_IMPORT = lazy(r"""(?:\bfrom |\bimport |\brequire\()["']((?:@[\w-]+/)?[a-z][\w.-]*)(?:/[^"'\n]*)?["']""")
_GO_MODULE = r"[a-z][\w-]{0,63}+(?:\.[a-z]{1,63}+){1,8}+/[\w.-]{1,100}+(?:/[\w.-]{1,100}+)?+"
_IMPORTS = {
    "py": lazy(r"(?m)^(?:from ([a-zA-Z]\w*+)[\w.]*+ import |import ([a-zA-Z]\w*))"),
    "rs": lazy(r"(?m)^use ([a-z]\w*)::"),
    "go": lazy(rf'(?m)^(?:import |\t)(?:\w+ )?"({_GO_MODULE})[\w./-]*"$'),
    "rb": lazy(r"""(?m)^require ["']([a-z][\w-]*)["']"""),
    **dict.fromkeys(["js", "jsx", "ts", "tsx", "mjs", "cjs", "vue", "svelte"], _JS_IMPORT),
}
_MANIFESTS = {
    "package.json": lazy(r'"((?:@[\w.-]+/)?[a-z][\w.-]*)": *"(?:[\^~]|>=)?\d+\.'),
    "composer.json": lazy(r'"([\w.-]+/[\w.-]+)": *"[\^~]?\d'),
    "pyproject.toml": lazy(r'"([A-Za-z][\w.-]*)(?:\[[\w,]*\])? ?[<>=~]=|(?m:^([\w-]+) = "[\^~]\d)'),
    "requirements": lazy(r"(?m)^([A-Za-z][\w.-]*)(?:\[[\w,]*\])? ?(?:[<>=~]=|$)"),
    "Cargo.toml": lazy(r'(?m)^([a-z][\w-]*) = (?:"[\^~=]?\d|\{ *version)'),
    "go.mod": lazy(rf"({_GO_MODULE})[\w./-]{{0,200}}+ v\d(?!.{{0,200}}// indirect)"),
    "Gemfile": lazy(r"""(?m)^[ \t]*+gem ["']([\w-]+)"""),
}


def installed_by(words: list[str]) -> list[str]:
    verbs = _INSTALLERS.get(words[0], ()) if words else ()
    at = next((index for index, word in enumerate(words[:5]) if word in verbs), None)
    if at is None or "run" in words[:at]:
        return []
    names = []
    for before, word in zip(words[at:], words[at + 1 :], strict=False):
        name = _NAME.match(word)
        is_a_place = "://" in word or word.endswith((".txt", ".whl", ".tgz", ".gz", "/"))
        if name and before not in _OPTIONS_WITH_VALUE and not is_a_place:
            names.append(name[0].lower())
    return names


def declared_in(edit: Edit) -> list[str]:
    """Dependencies that an edit adds to a manifest, or changes there."""
    name = posixpath.basename(edit.path)
    pattern = _MANIFESTS.get("requirements" if name.startswith("requirements") and name.endswith(".txt") else name)
    if pattern is None:
        return []
    changed = "\n".join(line for line in edit.added.split("\n") if line not in edit.removed.split("\n"))
    return [found.lower() for found in _matches(pattern, changed) if found not in _NOT_DEPENDENCIES]


def imported_in(edit: Edit) -> list[str]:
    ending = edit.path.rpartition(".")[2]
    if ending not in _IMPORTS:
        return []
    built_in = sys.stdlib_module_names if ending == "py" else _NODE_BUILTINS
    names = _matches(_IMPORTS[ending], edit.added)
    return [name.lower() for name in names if name not in built_in and name not in _LOCAL_NAMES]


def _matches(pattern: re.Pattern[str], text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in pattern.finditer(text)]
