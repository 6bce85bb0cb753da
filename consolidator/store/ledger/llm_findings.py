"""What the model found that is not a file yet, or that pages are drawn from."""

from dataclasses import dataclass
from typing import Literal, TypeVar

import msgspec

from consolidator.extract.facts import Decision
from consolidator.model import Evidence, Note
from consolidator.notes.entry import Wording, credit_in
from consolidator.notes.pages.kinds import PageKey
from consolidator.store.db.database import Connection, rows
from consolidator.text.prose import digest


@dataclass(frozen=True)
class Claim:
    """The model's coverage verdict. It holds while the reminder and the quoted rule stay as they were."""

    reminder: str
    verdict: Literal["full", "partial"]
    source: str
    statement: str
    quote: str
    angle: str
    credit: str


@dataclass(frozen=True)
class Offer:
    """For an entry that is the user's: better words, or a repeat that could not be added to its read-only folder."""

    entry: str
    credit: str
    basis: str = ""
    """A digest of the entry that the words were made for."""
    wording: Wording | None = None
    evidence: Evidence | None = None
    headless: bool = False


T = TypeVar("T", Claim, Offer, Decision)


class LlmFindings:
    def __init__(self, db: Connection) -> None:
        self._db = db

    def save(self, key: str, finding: T, session: str = "") -> None:
        values = (type(finding).__name__, key, session, msgspec.json.encode(finding).decode())
        self._db.execute("REPLACE INTO llm_findings VALUES (?, ?, ?, ?)", values)

    def all(self, kind: type[T], session: str | None = None) -> dict[str, T]:
        sql = f"SELECT key, data FROM llm_findings WHERE kind = ? AND {'session =' if session else 'NULL IS'} ?"
        return {key: msgspec.json.decode(data, type=kind) for key, data in rows(self._db, sql, kind.__name__, session)}

    def recover_decisions(self, pages: list[Note]) -> None:
        """From their pages, for a ledger that was lost."""
        known = self.all(Decision)
        for page in (page for page in pages if PageKey.of("decision", page.title).id == page.id):
            for cited in page.evidence if (credit := credit_in(page.body)) else []:
                if (key := digest(cited.session, cited.quote)) not in known:
                    time = f"{cited.date}T00:00:00.000Z"
                    self.save(
                        key,
                        Decision(page.title, cited.quote, time, entities=page.entities, credit=credit),
                        cited.session,
                    )

    def drop(self, kind: type[T], key: str) -> None:
        self._db.execute("DELETE FROM llm_findings WHERE kind = ? AND key = ?", (kind.__name__, key))

    def forget(self, session: str) -> None:
        self._db.execute("DELETE FROM llm_findings WHERE session = ?", (session,))
