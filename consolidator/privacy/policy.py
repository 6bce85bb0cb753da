"""The user's privacy settings, applied to every observation before it leaves a reader."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from consolidator.checkout import locate, normalize_url
from consolidator.checkout.marks import earlier_folders
from consolidator.home.config import Config, Home, expand
from consolidator.privacy.capture import read_periods
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.ignore import DEFAULT_IGNORE_PATHS, IgnoredPaths, Rule, compile_rules, named_paths
from consolidator.privacy.tool_calls import storable_call
from consolidator.text.unicode import spellings
from consolidator.tool_calls.questions import with_picks


def exclusions(config: Config, home: Home) -> list[str]:
    """`exclude_projects`, and the projects whose capture is off, in the form that `ExcludedProjects` takes."""
    turned_off = [name for period in read_periods(home) if not period.until for name in period.names]
    return configured_exclusions(config, home) + turned_off


def configured_exclusions(config: Config, home: Home) -> list[str]:
    names = (form for written in config.exclude_projects for form in spellings(written))
    return [normalize_url(name) or str(expand(name, home.user)) for name in names]


def ignore_rules(config: Config, home: Home, client_patterns: Iterable[str]) -> list[Rule]:
    """The user's patterns come last, so that they can take any other back."""
    return compile_rules([*DEFAULT_IGNORE_PATHS, *client_patterns, *config.ignore_paths], str(home.user))


class Privacy:
    """Applies `ignore_paths` to tool calls, and `exclude_projects` to folders."""

    def __init__(
        self,
        home: Home,
        config: Config,
        client_patterns: tuple[str, ...],
        memory_folders: Iterable[Path] = (),
    ) -> None:
        memory_folders = tuple(memory_folders)
        self._arguments = home, config, client_patterns, memory_folders
        rules = ignore_rules(config, home, client_patterns)
        folders, user = map(str, [home.root, *memory_folders]), str(home.user)
        self._ignored = IgnoredPaths(rules, folders, user, named_paths(config.ignore_paths, user))
        excluded = exclusions(config, home)
        self._excluded = ExcludedProjects(excluded)
        self.excluded_folders = [name for name in excluded if os.path.isabs(name) and "*" not in name]
        self.locate = lru_cache(maxsize=4096)(locate)
        self.names_of = lru_cache(maxsize=4096)(self._names_of)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker makes its own, once, so that its caches last from file to file."""
        return _privacy_for, self._arguments

    def call(self, name: str, arguments: dict[str, Any], output: str, cwd: str) -> tuple[dict[str, Any], str]:
        arguments = with_picks(name, arguments, output)
        return storable_call(name, arguments, output, self._ignored, cwd, self.locate(cwd)[0])

    def withholds(self, line: str) -> bool:
        """Whether a line that could not be read as a record names an ignored path or an excluded project."""
        paths = set(re.findall(r"[^\s\"'\\<>|;&=]{2,300}", line[:100_000]))
        return any(self._ignored.covers(path, "/", "/") or (path[0] == "/" and self.excludes(path)) for path in paths)

    def excludes(self, cwd: str, *other_names: str) -> bool:
        """Whether `exclude_projects` names this folder, one above it, its checkout or its URL, in full or by name."""
        return bool(self._excluded) and self._excluded.has(*self.names_of(cwd), *other_names)

    def _names_of(self, cwd: str) -> tuple[str, ...]:
        _, folder, url, _ = self.locate(cwd)
        return cwd, folder, url, *earlier_folders(folder)


@lru_cache(maxsize=1)
def _privacy_for(*arguments: Any) -> Privacy:
    return Privacy(*arguments)
