"""How often the user types a word."""

from collections import Counter
from functools import cached_property

from consolidator.language.fts import index_text
from consolidator.store.db.database import Connection, column, rows

_HISTORY_NEEDED = 30
_FREQUENT_SHARE = 0.08
# Two ways to one count. Each match costs a look at its row, so with many it is quicker to go through an index.
_PROMPTS_READ_FOR_ONE_ROW = 10
_FROM_THE_MATCHES = """SELECT session, count(*) FROM said CROSS JOIN observations o ON o.id = said.rowid
                       WHERE said MATCH ? AND kind = 'prompt' GROUP BY session"""
_FROM_THE_PROMPTS = """SELECT session, count(*) FROM observations WHERE kind = 'prompt' AND NOT hidden
                       AND +id IN (SELECT rowid FROM said WHERE said MATCH ?) GROUP BY session"""


class Frequencies:
    """Counts each word once, so it holds only while no prompt comes or goes."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._by_word: dict[str, _Prompts] = {}

    def is_frequent(self, word: str, except_in: str) -> bool:
        """Whether the user's other sessions have a word in so many prompts that it would tell nothing apart."""
        total = self._all.outside(except_in)
        return total >= _HISTORY_NEEDED and self._holding(word).outside(except_in) > total * _FREQUENT_SHARE

    @cached_property
    def _all(self) -> "_Prompts":
        sql = "SELECT session, count(*) FROM observations WHERE kind = 'prompt' AND NOT hidden GROUP BY session"
        return _Prompts(rows(self._db, sql))

    def _holding(self, word: str) -> "_Prompts":
        if word not in self._by_word:
            tokens = index_text(word).split()
            phrase = " ".join(tokens[:-1] if len(tokens) > 1 and len(tokens[-1]) == 1 else tokens).replace('"', '""')
            match = f'"{phrase}"'
            messages = column(self._db, "SELECT count(*) FROM said WHERE said MATCH ?", match)[0]
            is_rare = messages * _PROMPTS_READ_FOR_ONE_ROW < self._all.outside("")
            self._by_word[word] = _Prompts(rows(self._db, _FROM_THE_MATCHES if is_rare else _FROM_THE_PROMPTS, match))
        return self._by_word[word]


class _Prompts:
    """A number of prompts for each session."""

    def __init__(self, counts: list[tuple[str, int]]) -> None:
        self._by_session = Counter(dict(counts))
        self._total = self._by_session.total()

    def outside(self, session: str) -> int:
        return self._total - self._by_session[session]
