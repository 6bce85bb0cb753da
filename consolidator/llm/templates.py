"""The prompts. Each template has a `system` block, which is the same in every request, and a `user` block."""

import json
from pathlib import Path
from typing import Any

import jinja2

from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.redact import drop_blocks, redact
from consolidator.text.prose import digest
from consolidator.text.unicode import printable

_PACKAGE = Path(__file__).parent.parent
BUNDLED = _PACKAGE / "prompts" if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parent / "prompts"


def redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: redacted(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(redacted, value))
    return redact(drop_blocks(printable(value))) if isinstance(value, str) else value


def as_data(value: Any) -> str:
    """One line of redacted JSON with no `<` in it, so that no text can close the tag that it stands in."""
    if isinstance(value, jinja2.Undefined):
        return str(value)  # raises, and names the variable
    return json.dumps(redacted(value), ensure_ascii=False).replace("<", "\\u003c")


# Every `{{ }}` goes through `as_data`, so a user's own template cannot forget to.
_ENVIRONMENT = jinja2.Environment(
    undefined=jinja2.StrictUndefined, finalize=as_data, trim_blocks=True, lstrip_blocks=True
)


class Template:
    """A job's prompt: the user's own from the home's `prompts/`, or else the bundled one."""

    def __init__(self, name: str, home: Home, prefer_short: bool = False) -> None:
        own = home.root / paths.PROMPTS / f"{name}.j2"
        if prefer_short and not own.is_file() and (BUNDLED / f"{name}-short.j2").is_file():
            name = f"{name}-short"
            own = own.with_stem(name)
        self._path = own if own.is_file() else BUNDLED / own.name
        source = read_text(self._path) or ""
        self.version = f"{name}@{digest(source)[:8]}"
        try:
            self._template = _ENVIRONMENT.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            raise UserError(f"{self._path}:{error.lineno}: {error.message}") from None
        self.system = self._block("system", {})

    def user(self, variables: dict[str, Any]) -> str:
        return self._block("user", variables)

    def _block(self, name: str, variables: dict[str, Any]) -> str:
        if name not in self._template.blocks:
            raise UserError(f"{self._path} has no `{{% block {name} %}}`.")
        try:
            return "".join(self._template.blocks[name](self._template.new_context(redacted(variables)))).strip()
        except (jinja2.TemplateError, TypeError) as error:
            raise UserError(f"{self._path}: {error}") from None
