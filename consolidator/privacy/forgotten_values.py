"""Recognises the values that the user had removed, without keeping them.

Each is kept as the lengths of its words and a salted scrypt digest. Since scrypt is too slow for every piece of text of
that shape, a 16-bit checksum picks the few that are worth it.
"""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import quote

from consolidator.errors import UserError
from consolidator.files.atomic import OWNER_ONLY, write_atomically
from consolidator.files.text import read_text
from consolidator.home.paths import FORGOTTEN_VALUES
from consolidator.model import Session
from consolidator.observations import Observation
from consolidator.privacy.json_strings import change_text_or_json, map_strings
from consolidator.privacy.known_value import WORD, WORD_END, WORD_START, must_stand_alone, replace_spans


@dataclass(frozen=True)
class Fingerprint:
    """All that is kept of one spelling of a value."""

    shape: str
    """Such as `a7 p1 a4`: the lengths of its runs of ASCII (`a`) or other (`u`) letters, and of punctuation (`p`)."""
    alone: bool
    salt: str
    checksum: str
    digest: str

    @classmethod
    def of(cls, value: str) -> "Fingerprint":
        salt, letters, shape = os.urandom(16).hex(), "".join(WORD.findall(value)).lower(), []
        for piece in filter(None, re.split(f"({WORD.pattern})", value)):
            kind = "a" if piece.isascii() else "u"
            shape.append(f"{kind if WORD.fullmatch(piece) else 'p'}{len(piece)}")
        return cls(" ".join(shape), must_stand_alone(value), salt, _checksum(salt, letters), _digest(salt, letters))

    @cached_property
    def candidates(self) -> re.Pattern[str]:
        """Has a group for each word. It only looks ahead, so that candidates may overlap."""
        pattern = ""
        for run in self.shape.removeprefix(self._edge(0)).removesuffix(self._edge(-1)).split():
            kind, length = run[0], int(run[1:])
            if kind == "p":  # escapes make it longer, and a file name shorter
                pattern += rf"[\W_]{{1,{4 * length}}}"
            else:
                pattern += f"([A-Za-z0-9]{{{length}}})" if kind == "a" else rf"([^\W\x00-\x7f]{{{length}}})"
        return re.compile(f"{WORD_START}(?={pattern}{WORD_END})" if self.alone else f"(?={pattern})")

    def _edge(self, index: int) -> str:
        run = self.shape.split()[index]
        return run if run.startswith("p") else ""

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        for match in self.candidates.finditer(text):
            letters = "".join(match.groups()).lower()
            if _checksum(self.salt, letters) == self.checksum and _digest(self.salt, letters) == self.digest:
                start, end = match.start(), match.end(self.candidates.groups)
                before, after = (int(self._edge(index)[1:] or 0) for index in (0, -1))
                if start >= before and _is_punctuation(text[start - before : start]):
                    start -= before
                if _is_punctuation(text[end : end + after]):
                    end += after
                yield start, end


def _is_punctuation(text: str) -> bool:
    return not any(mark.isalnum() or mark.isspace() for mark in text)


def _checksum(salt: str, letters: str) -> str:
    import hashlib  # imported here, since it loads OpenSSL and most stores have no fingerprint

    return hashlib.blake2s((salt + letters).encode(), digest_size=2).hexdigest()


@lru_cache(maxsize=1024)
def _digest(salt: str, letters: str) -> str:
    import hashlib

    return hashlib.scrypt(letters.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()


class ForgottenValues:
    """The fingerprints in one home, as they were when this was made."""

    def __init__(self, home: Path) -> None:
        self._path = home / FORGOTTEN_VALUES
        self._fingerprints = _parse(self._path, read_text(self._path) or "")

    def add(self, value: str) -> None:
        for form in dict.fromkeys([value, quote(value, safe="")]):  # the second is how it stands in a URL
            new = Fingerprint.of(form)
            if not any(known.shape == new.shape and any(known.spans(form)) for known in self._fingerprints):
                self._fingerprints = (*self._fingerprints, new)
        self._save()

    @property
    def fingerprints(self) -> tuple[Fingerprint, ...]:
        return self._fingerprints

    def add_fingerprint(self, fingerprint: Fingerprint) -> None:
        """For a value that was forgotten on another machine."""
        self._fingerprints = (*self._fingerprints, fingerprint)
        self._save()

    def _save(self) -> None:
        lines = (f"{json.dumps(asdict(fingerprint))}\n".encode() for fingerprint in self._fingerprints)
        write_atomically(self._path, lines, OWNER_ONLY)

    def redact(self, text: str) -> str:
        return replace_spans(text, [span for known in self._fingerprints for span in known.spans(text)])

    def redact_json(self, text: str) -> str:
        return change_text_or_json(text, self.redact) if self._fingerprints else text

    def redact_session(self, session: Session) -> Session:
        session.cwd, session.url, session.branch = map(self.redact, (session.cwd, session.url, session.branch))
        return session

    def redact_observation(self, observation: Observation) -> Observation:
        """Its key stays, so that the event is still recognised as one that the ledger has."""
        if self._fingerprints:
            observation.text, observation.cwd = self.redact(observation.text), self.redact(observation.cwd)
            if tool := observation.tool:
                tool.input, tool.output = map_strings(tool.input, self.redact), self.redact(tool.output)
        return observation


@lru_cache(maxsize=1)
def _parse(path: Path, text: str) -> tuple[Fingerprint, ...]:
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                found.append(Fingerprint(**json.loads(line)))
                any(found[-1].spans(""))  # a garbled shape fails here, and not in the middle of a run
        except (ValueError, TypeError, AttributeError, LookupError, OverflowError, re.error):
            raise UserError(
                f"{path}:{number} is damaged. Delete the line, and give its value to `forget --text` again."
            ) from None
    return tuple(found)
