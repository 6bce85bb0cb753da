"""Looks for credentials in all that the store keeps. It tells where one is, and never what it is."""

import importlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from consolidator.check.files import Fault
from consolidator.files.text import decode, read_text
from consolidator.home import paths
from consolidator.home.paths import CONFLICTS
from consolidator.redact import REDACTED, find_secrets, redact
from consolidator.store.landing.git import GitRepository
from consolidator.store.ledger import stored_text
from consolidator.store.store import Store

_LOGS_AND_INPUT = ("*.log", f"{paths.HOOKS}/*.log*", f"{paths.SPOOL}/*", f"{paths.REJECTED}/*", f"{CONFLICTS}/*")
_SHORTEST = 8


class Scanner:
    """Our own rules, and Kingfisher's if it is installed."""

    def __init__(self, cache: Path | None) -> None:
        """Kingfisher takes seconds to compile its rules, and keeps them in the folder `cache`."""
        self._seen: set[str] = set()
        self._kingfisher: Any = None
        try:
            sdk = importlib.import_module("kingfisher_sdk")
        except ImportError:
            return
        # Only its `Validator` and `Revoker` use the network, and the library has no update check.
        self._kingfisher = sdk.Scanner(sdk.Rules(cache_dir=cache) if cache else sdk.Rules(cache=False))

    @property
    def names(self) -> list[str]:
        return ["consolidator"] if self._kingfisher is None else ["consolidator", "kingfisher"]

    def lines(self, text: str) -> list[int]:
        """The numbers of the lines on which a credential begins."""
        if len(text) < _SHORTEST:
            return []
        found = [(text.count("\n", 0, start) + 1, text[start:end]) for start, end in find_secrets(text)]
        if self._kingfisher:
            findings = self._kingfisher.scan(text.encode(errors="replace"))
            found += [(finding.location["line"], finding.secret) for finding in findings if finding.visible]
        found = [(line, secret) for line, secret in found if secret.strip("[]") != REDACTED.strip("[]")]
        self._seen.update(secret for _, secret in found if len(secret) >= _SHORTEST)
        return sorted({line for line, _ in found})

    def masked(self, text: str) -> str:
        """For a report, since a file's name or a session's id can hold a credential too."""
        for secret in self._seen:
            text = text.replace(secret, REDACTED)
        return redact(text)


def _leak(path: Path, where: str, mend: str) -> Fault:
    return Fault("secret", str(path), f"holds what looks like a credential {where}", f"Revoke it. {mend}")


def in_files(store: Store, scanner: Scanner) -> Iterator[Fault]:
    notes = dict.fromkeys(
        map(store.folders.path, sorted(store.folders.scan())), "Then run `consolidator forget --text`."
    )
    others = {path: "Then delete the file." for name in _LOGS_AND_INPUT for path in sorted(store.home.root.glob(name))}
    for path, mend in (notes | others).items():
        if scanner.lines(path.name):
            yield _leak(path, "in its name", "Then rename the file.")
        try:
            text = read_text(path) if path.is_file() else None
        except OSError as error:
            yield Fault("secret", str(path), f"cannot be searched: {error.strerror}", "Make it readable.")
        else:
            yield from (_leak(path, f"on line {line}", mend) for line in scanner.lines(text or ""))


def in_ledger(store: Store, scanner: Scanner) -> Iterator[Fault]:
    first_places: dict[str, str] = {}
    for session, where, text in stored_text.session_texts(store.db):
        if session not in first_places and scanner.lines(text):
            first_places[session] = where
    for session, where in first_places.items():
        if session:
            mend = f"Then `consolidator forget --text` or `consolidator forget --session {session}` removes it."
            yield _leak(store.home.database, f"in session {session}, first in {where}", mend)
        else:
            yield _leak(store.home.database, f"in {where}", "Then run `consolidator forget --text`.")


def in_undo(store: Store, scanner: Scanner) -> Iterator[Fault]:
    for key in sorted({key for key, text in stored_text.undo_texts(store.db) if scanner.lines(text)}):
        mend = "Then `consolidator check --deep --repair` drops all that `undo` keeps."
        yield _leak(store.home.database, f"in a copy of {key} that is kept for `undo`", mend)


def in_history(git: GitRepository, scanner: Scanner) -> Iterator[Fault]:
    found = [name for name, data in git.objects() if scanner.lines(decode(data))]
    if not found:
        return
    path_of = git.paths()
    first_versions: dict[str, str] = {}
    for name in found:
        first_versions.setdefault(path_of.get(name) or "a commit message or a dropped file", name)
    for path, name in sorted(first_versions.items()):
        mend = "Then `consolidator forget --text --history` takes it out of the notes and their history."
        yield _leak(git.folder, f"in {path} (object {name[:12]})", mend)
