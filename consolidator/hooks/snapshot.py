"""Compiles the settings into plain values that a hook can load at once."""

from collections.abc import Mapping
from typing import Any

from consolidator.home.config import Home, load_config
from consolidator.language.lexicon import phrases
from consolidator.privacy.ignore import DEFAULT_IGNORE_PATHS, compile_rules
from consolidator.privacy.policy import exclusions


def compile_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    home = Home.from_environment(environment)
    config = load_config(home)
    return {
        "ignore": compile_rules([*DEFAULT_IGNORE_PATHS, *config.ignore_paths], str(home.user)),
        "excluded": exclusions(config, home),
        "run": config.hooks_run,
        "correction_hints": phrases("correction_hints"),
    }
