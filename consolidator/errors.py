"""Failures that the user can mend. Anything else is a bug."""

TYPE_CHECKING = False  # hooks import this module, and `typing` is slow to load
if TYPE_CHECKING:
    from consolidator.model import Refusal


class UserError(Exception):
    """The message names the cause and is shown as it is."""


class RefusedError(UserError):
    """The gate refused a write that the user asked for."""

    def __init__(self, refusals: "list[Refusal]") -> None:
        distinct = {(refusal.rule, refusal.message): refusal for refusal in refusals}
        self.refusals = list(distinct.values())
        super().__init__("\n".join(f"[{refusal.rule}] {refusal.message}" for refusal in self.refusals))


class BadRecordError(ValueError):
    """One input record cannot be read. It is counted, and the rest lands."""
