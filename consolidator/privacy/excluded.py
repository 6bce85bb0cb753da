"""Matches projects against `exclude_projects`. Links are followed at the time of asking, as they may have changed."""

import os
from fnmatch import fnmatchcase
from functools import lru_cache

from consolidator.checkout import is_within
from consolidator.privacy.paths import ignores_case, is_windows_path, links_in, normalized, resolved


class ExcludedProjects:
    """An entry may be a project's folder or URL, a folder above it, a glob or a bare name."""

    def __init__(self, entries: list[str]) -> None:
        self._entries = list(dict.fromkeys(form for entry in entries for form in _forms_of(normalized(entry))))
        self._has = lru_cache(maxsize=4096)(self._matches)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def has(self, *names: str) -> bool:
        """`names` are a project's folders and its URL."""
        return bool(self._entries) and any(self._has(name) for name in names if name)

    def _matches(self, name: str) -> bool:
        is_url = not os.path.isabs(name) and not is_windows_path(name)
        for path in {normalized(name), resolved(normalized(name))}:
            for form in (path, path.rpartition("/")[2]):
                if any(_is_under(form, entry) for entry in self._entries):
                    return True
                differs_in_case = any(_is_under(form.casefold(), entry.casefold()) for entry in self._entries)
                if differs_in_case and (is_url or ignores_case(path)):
                    return True
        return False


def _is_under(path: str, entry: str) -> bool:
    return is_within(path, entry) or ("*" in entry and (fnmatchcase(path, entry) or fnmatchcase(path, f"{entry}/*")))


def _forms_of(entry: str) -> list[str]:
    """The entry, where it leads, and where the links that it names or directly holds lead."""
    if not os.path.isabs(entry):
        return [entry]
    folder = entry.partition("*")[0].rpartition("/")[0] if "*" in entry else entry
    rest = entry[len(folder) :]
    forms = [entry, resolved(folder) + rest]
    _, _, below = rest[1:].partition("/")
    for link in links_in(folder):
        linked = f"{link}/{below}" if below else link
        # A link back to a folder above, such as the home, would exclude every project.
        if _is_under(linked, entry) and not is_within(forms[1], target := resolved(link)):
            forms.append(target + linked[len(link) :])
    return forms
