"""Where things are, and the settings of `config.toml`."""

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.files.toml import parse_toml
from consolidator.home import paths
from consolidator.text.unicode import well_formed

LLM_JOBS = ("draft", "cover", "summary")


@dataclass(frozen=True)
class Config:
    """`[section] key` is the field `section_key`."""

    ignore_paths: tuple[str, ...] = ()
    exclude_projects: tuple[str, ...] = ()
    coverage_managed: tuple[str, ...] | None = None
    entries_activate: str = "auto"
    gate_mode: str = "default"
    hooks_run: bool = True
    llm_enabled: bool = False
    llm_provider: str = "anthropic"
    llm_model: str = "claude-sonnet-5-6"
    llm_base_url: str = ""
    llm_key_command: str = ""
    llm_workspace_id: str = ""
    llm_effort: str = "auto"
    llm_tokenizer: str = "tiktoken"
    llm_request_tokens: int = 24_000
    llm_request_sessions: int = 20
    llm_reply_tokens: int = 4_000
    llm_run_tokens: int = 300_000
    llm_daily_tokens: int = 1_000_000
    llm_timeout_seconds: int = 120
    llm_jobs: tuple[str, ...] = LLM_JOBS
    llm_batch: bool = False
    llm_auto_retire: bool = False
    semantic_enabled: bool = False
    semantic_model: str = ""
    retention_observation_days: int = 0
    sync_auto: bool = False


_SECTIONS = ("coverage", "entries", "gate", "hooks", "llm", "semantic", "retention", "sync")


def _setting_name(field_name: str) -> str:
    return field_name.replace("_", ".", 1) if field_name.startswith(_SECTIONS) else field_name


_DEFAULTS = {_setting_name(setting.name): setting.default for setting in fields(Config)}
SETTINGS = tuple(_DEFAULTS)
_CHOICES = {"gate.mode": ("default", "strict"), "llm.tokenizer": ("tiktoken", "bytes"), "llm.jobs": LLM_JOBS}
_CHOICES["llm.provider"] = ("anthropic", "claude-cli", "openai")
_CHOICES["entries.activate"] = ("auto", "review")


@dataclass(frozen=True)
class Home:
    """The store's folder, and what is needed to find the clients' folders."""

    root: Path
    user: Path
    variables: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The environment, any variable of which may move a client's folder. It can hold keys, so it is never printed."""

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Home":
        user = Path(environment.get("HOME") or environment.get("USERPROFILE") or Path.home())
        root = expand(environment.get("CONSOLIDATOR_HOME") or paths.DEFAULT_HOME, user).absolute().resolve()
        return cls(root, user, tuple(environment.items()))

    def folder(self, variable: str, default: str) -> Path:
        """Where `variable` points, or else `default` under the user's home."""
        return expand(dict(self.variables).get(variable) or f"~/{default}", self.user).absolute()

    @property
    def memory(self) -> Path:
        return self.root / paths.MEMORY

    @property
    def spool(self) -> Path:
        return self.root / paths.SPOOL

    @property
    def rejected(self) -> Path:
        return self.root / paths.REJECTED

    @property
    def report(self) -> Path:
        return self.root / paths.REPORT

    @property
    def database(self) -> Path:
        return self.root / paths.DATABASE

    @property
    def backup(self) -> Path:
        return self.root / paths.BACKUP


def expand(path: str, user: Path) -> Path:
    """Like `expanduser`, for the home folder that was passed in."""
    return user / path[2:] if path == "~" or path.startswith(("~/", "~" + os.sep)) else Path(path)


def load_config(home: Home) -> Config:
    path = home.root / paths.CONFIG
    try:
        table = parse_toml(read_text(path) or "")
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}") from None
    values: dict[str, Any] = {}
    for key, value in _leaves(table):
        if key not in SETTINGS:
            import difflib

            close = difflib.get_close_matches(key, SETTINGS, n=1)
            hint = f"did you mean `{close[0]}`?" if close else f"the settings are {', '.join(SETTINGS)}"
            raise UserError(f"{path}: unknown setting `{key}`; {hint}")
        if expected := _expected(key, value):
            raise UserError(f"{path}: `{key}` must be {expected}")
        # Read in the wrong encoding, a pattern in `ignore_paths` would silently match nothing.
        items = value if isinstance(value, list) else [value]
        if any(well_formed(str(item)) != str(item) for item in items):
            raise UserError(f"{path}: `{key}` is not in UTF-8. Save the file as UTF-8.")
        values[key.replace(".", "_")] = tuple(value) if isinstance(value, list) else value
    return Config(**_defaults_for_model(Config(**values)) | values)


def _defaults_for_model(config: Config) -> dict[str, Any]:
    """The defaults that depend on the provider and the model."""
    if config.llm_provider == "openai":
        return {"llm_model": ""}
    if "claude" not in config.llm_model and config.llm_provider != "claude-cli":
        return {}
    # Claude thinks before it answers, and that counts as reply. Small caps must still have room for a request.
    tenth_of_cap = min(config.llm_run_tokens, config.llm_daily_tokens) // 10
    return {"llm_reply_tokens": max(Config.llm_reply_tokens, min(12_000, tenth_of_cap))}


def _expected(key: str, value: object) -> str:
    """What a setting's value should have been, or nothing if it is right."""
    default, choices = _DEFAULTS[key], _CHOICES.get(key, ())
    named = " or ".join(map(json.dumps, choices))
    if isinstance(default, bool):
        return "" if isinstance(value, bool) else "true or false"
    if isinstance(default, int):
        return "" if type(value) is int and value >= 0 else "a whole number, 0 or more"

    def is_allowed(item: object) -> bool:
        return isinstance(item, str) and (not choices or item in choices)

    if isinstance(default, str):
        return "" if is_allowed(value) else named or "a string"
    if isinstance(value, list) and all(map(is_allowed, value)):
        return ""
    return f"a list of {named}" if choices else 'a list of strings, such as ["a", "b"]'


def _leaves(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value with its dotted name. An empty table of an unknown name counts as one, so that it is reported."""
    for key, value in table.items():
        name = prefix + key
        is_section = any(setting.startswith(name + ".") for setting in SETTINGS)
        if isinstance(value, dict) and name not in SETTINGS and (value or is_section):
            yield from _leaves(value, name + ".")
        else:
            yield name, value


class ManagedFolder(NamedTuple):
    """A folder of rules that an administrator keeps."""

    path: Path
    client: str = ""
    """The client whose own policy folder it is. A configured folder has none, and counts for all."""
