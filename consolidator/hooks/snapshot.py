"""Compiles the settings into plain values that a hook can load at once."""

from collections.abc import Mapping
from typing import Any

from consolidator.clients.registry import private_patterns
from consolidator.home.config import Home, load_config
from consolidator.language.lexicon import phrases
from consolidator.privacy.ignore import named_paths
from consolidator.privacy.policy import exclusions, ignore_rules


def compile_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    home = Home.from_environment(environment)
    config = load_config(home)
    return {
        "ignore": ignore_rules(config, home, private_patterns()),
        "named_paths": named_paths(config.ignore_paths, str(home.user)),
        "excluded": exclusions(config, home),
        "run": config.hooks_run,
        "correction_hints": phrases("correction_hints"),
    }
