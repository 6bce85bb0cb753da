"""The tokens that the model was given and gave back."""

from dataclasses import dataclass

from consolidator.model import Usage
from consolidator.store.db.database import Connection, column, rows


@dataclass(frozen=True)
class Spent:
    """The sums over some requests."""

    requests: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    """The part of the input that was read from the server's cache."""
    estimated_tokens: int
    """The part of both that is a worst case, because no reply has told the real number."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


_SUMS = "count(*), total(input), total(output), total(cached), total(estimated * (input + output))"


class Spend:
    """The table `llm_spend`. A request reserves its worst case, which the reply then replaces with the real use."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def reserve(self, request: str, day: str, job: str, model: str, most: Usage, batch: str = "") -> None:
        values = (request, day, job, model, batch, most.input, most.output)
        self._db.execute("INSERT INTO llm_spend VALUES (?, ?, ?, ?, ?, 1, ?, ?, 0)", values)

    def settle(self, request: str, usage: Usage | None) -> None:
        """With no `usage` the reservation stands, since the request may have been billed."""
        if usage == Usage():
            self._db.execute("DELETE FROM llm_spend WHERE id = ?", (request,))
        elif usage:
            sql = "UPDATE llm_spend SET estimated = 0, input = ?, output = ?, cached = ? WHERE id = ?"
            self._db.execute(sql, (usage.input, usage.output, usage.cached, request))

    def add_output(self, request: str, tokens: int) -> None:
        """For a reply that no server counted, so the request stays an estimate."""
        self._db.execute("UPDATE llm_spend SET output = output + ? WHERE id = ?", (tokens, request))

    def open_in(self, batch: str) -> list[str]:
        """The requests of a batch that are reserved and not yet settled."""
        return column(self._db, "SELECT id FROM llm_spend WHERE batch = ? AND estimated", batch)

    def on(self, day: str | None = None) -> Spent:
        return Spent(*map(int, rows(self._db, f"SELECT {_SUMS} FROM llm_spend WHERE day = coalesce(?, day)", day)[0]))

    def by_day(self) -> list[tuple[str, str, Spent]]:
        """Day, model and the sums, newest first."""
        found = rows(self._db, f"SELECT day, model, {_SUMS} FROM llm_spend GROUP BY 1, 2 ORDER BY 1 DESC, 2")
        return [(day, model, Spent(*map(int, sums))) for day, model, *sums in found]
