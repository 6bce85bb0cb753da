"""Whether the last run of each kind reached its model. Nobody reads what the nightly job or a hook's run prints."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.home import paths
from consolidator.home.config import Config, Home
from consolidator.text.prose import digest
from consolidator.text.times import format_time

STARTED_BY = "CONSOLIDATOR_STARTED_BY"
"""The variable that the nightly job and the hooks set to `nightly` and `hook`. Any other run is a `command`."""


@dataclass(frozen=True)
class LastRun:
    """How one run fared with its model."""

    time: str
    settings: str
    fault: str
    """Why it did not reach the model. Empty if it did, or had nothing to ask."""
    was_answered: bool


def _settings(config: Config) -> str:
    account = config.llm_key_command, config.llm_workspace_id
    return digest(config.llm_provider, config.llm_model, config.llm_base_url, config.llm_effort, account)


def last_runs(home: Home, config: Config) -> dict[str, LastRun]:
    """By what started them. A run under other settings says nothing about these, and is left out."""
    try:
        runs = msgspec.json.decode((home.root / paths.LLM_RUNS).read_bytes(), type=dict[str, LastRun])
    except (OSError, ValueError, msgspec.DecodeError):
        return {}
    return {starter: run for starter, run in runs.items() if run.settings == _settings(config)}


def record_run(home: Home, config: Config, environment: Mapping[str, str], fault: str, was_answered: bool) -> None:
    runs, starter = last_runs(home, config), environment.get(STARTED_BY, "")
    starter = starter if starter in ("nightly", "hook") else "command"
    if starter in runs and not (fault or was_answered or runs[starter].fault):
        return  # it had nothing to ask, so the earlier run tells more
    runs[starter] = LastRun(format_time(datetime.now(UTC)), _settings(config), fault, was_answered)
    with suppress(OSError):
        write_atomically(home.root / paths.LLM_RUNS, [msgspec.json.encode(runs)], OWNER_ONLY)
