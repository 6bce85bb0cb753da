"""What the model found that is not a file yet, or that pages are drawn from."""

from dataclasses import dataclass
from typing import Literal, TypeVar

import msgspec

from consolidator.extract.facts import Decision
from consolidator.model import Evidence, Note
from consolidator.notes.entry import Wording, credit_in
from consolidator.notes.pages.decision import decision_on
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


@dataclass(frozen=True)
class Pair:
    """Two entries that the model takes for one rule, or for opposites. It holds while their reminders stay the same."""

    relation: Literal["same", "opposite"]
    first: str
    second: str
    basis: str
    credit: str


T = TypeVar("T", Claim, Offer, Pair, Decision)


class LlmFindings:
    """The table `llm_findings`. It stores each finding under the name of its class, which must not change."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def save(self, key: str, finding: T, session: str = "") -> None:
        values = (type(finding).__name__, key, session, msgspec.json.encode(finding).decode())
        self._db.execute("REPLACE INTO llm_findings VALUES (?, ?, ?, ?)", values)

    def all(self, kind: type[T], session: str | None = None) -> dict[str, T]:
        sql = "SELECT key, data FROM llm_findings WHERE kind = ?"
        if session:
            found = rows(self._db, f"{sql} AND session = ?", kind.__name__, session)
        else:
            found = rows(self._db, sql, kind.__name__)
        return {key: msgspec.json.decode(data, type=kind) for key, data in found}

    def recover_decisions(self, pages: list[Note]) -> None:
        """Reads the model's decisions back from their pages, after the ledger was lost."""
        drafted = [(page, cited) for page in pages if credit_in(page.body) for cited in page.evidence]
        lost = [
            (decision_on(page, cited), cited.session)
            for page, cited in drafted
            if cited.session and all(known.quote != cited.quote for known in self.all(Decision, cited.session).values())
        ]
        for decision, session in lost:
            self.save(digest(session, decision.quote, decision.page), decision, session)

    def drop(self, kind: type[T], key: str) -> None:
        self._db.execute("DELETE FROM llm_findings WHERE kind = ? AND key = ?", (kind.__name__, key))

    def forget(self, session: str) -> None:
        self._db.execute("DELETE FROM llm_findings WHERE session = ?", (session,))
