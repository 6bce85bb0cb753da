"""Decides whether an entry is active and where it holds. Every writer asks here, and nothing here reads or writes."""

from dataclasses import dataclass, field
from typing import Literal

from consolidator.model import State
from consolidator.scopes import USER_SCOPE, is_shared, widen

Writer = Literal["user", "agent", "model", "miner"]
"""The user by a command, the agent in the session, the opt-in model, or the rules that need no model."""

ACCEPTED = "the user accepted it"
UNSUPPORTED = "the quote does not bear out a reminder that stands alone"
REVIEW_ONLY = "`[entries] activate` leaves every entry to the user"


@dataclass(frozen=True)
class Status:
    """An entry's state and scope."""

    state: State
    scope: str
    reason: str = field(default="", compare=False)
    """Why it has that state."""


@dataclass(frozen=True)
class Grounds:
    """What is known of a rule, and of the words that its entry is being made or changed for."""

    project: str
    """Where they were said."""
    accepted: bool = False
    """The user accepted the entry, or saved it with `remember`."""
    own_words: bool = False
    """A person evidently wrote them, in their own voice."""
    loosens: bool = False
    """The rule loosens a safeguard."""
    opposes_entry: bool = False
    opposes_instructions: bool = False
    """The project's own instruction files say the opposite."""
    supported: bool = False
    """There is a reminder that stands alone, and it says what the words say."""
    review_only: bool = False
    """`[entries] activate = "review"`"""
    standing: bool = False
    """The words say plainly that the rule holds from now on."""
    sure: bool = False
    """The model is sure that it is a standing rule."""
    returned: bool = False
    """The rule was also given in another session, and reads as a rule both times."""
    universal: bool = False
    """The words state a preference that is not about one codebase."""
    other_project: bool = False
    """They repeat an entry that this project does not see."""
    asked_scope: str | None = None
    """The scope that the writer asks for, if any."""


def decide(current: Status | None, grounds: Grounds, writer: Writer) -> Status:
    """`current` is None for a new entry."""
    if current and current.state == "retired":
        return current
    if current and current.state == "active":
        return Status("active", _scope_of_active(current, grounds, writer), ACCEPTED if grounds.accepted else "")
    state, reason = _state(grounds, writer)
    if state == "active":
        return Status(state, _scope_on_activation(current, grounds, writer), reason)
    return Status(state, _scope_of_proposal(current, grounds, writer), reason)


def _state(grounds: Grounds, writer: Writer) -> tuple[State, str]:
    # The first row that applies wins. The gate refuses an agent's opposite rule, so that the agent asks the user.
    rows: list[tuple[bool, State, str]] = [
        (writer == "user" and grounds.accepted, "active", ACCEPTED),
        (writer == "user", "proposed", "the user has not accepted it"),
        (not grounds.own_words, "proposed", "the words are not known to be the user's own"),
        (grounds.loosens, "proposed", "it loosens a safeguard"),
        (grounds.opposes_entry and writer != "agent", "proposed", "it opposes an active entry"),
        (grounds.opposes_instructions, "proposed", "it opposes the project's instruction files"),
        (not grounds.supported, "proposed", UNSUPPORTED),
        (grounds.review_only, "proposed", REVIEW_ONLY),
        (grounds.standing, "active", "the user said that it holds from now on"),
        (writer == "model" and grounds.sure, "active", "a model was sure that it is a standing rule"),
        (writer == "agent", "active", "the agent in the session saved it with the user's words"),
        (grounds.returned, "active", "the user gave it in more than one session"),
    ]
    for applies, state, reason in rows:
        if applies:
            return state, reason
    return "proposed", "nothing shows yet that it is a standing rule"


def _scope_of_proposal(current: Status | None, grounds: Grounds, writer: Writer) -> str:
    """Where it would hold if the user accepted it."""
    if current and writer != "user":
        return current.scope
    if grounds.asked_scope is not None:
        return grounds.asked_scope
    if current:
        return current.scope
    return USER_SCOPE if writer == "miner" and grounds.universal and grounds.own_words else grounds.project


def _scope_on_activation(current: Status | None, grounds: Grounds, writer: Writer) -> str:
    if writer in ("user", "agent") and grounds.asked_scope is not None:
        return grounds.asked_scope
    if writer == "user":
        return current.scope if current and not grounds.other_project else grounds.project
    if grounds.standing and grounds.universal and (writer == "miner" or grounds.asked_scope is not None):
        return USER_SCOPE
    if current and not is_shared(current.scope) and not grounds.other_project:
        return current.scope
    return grounds.project


def _scope_of_active(current: Status, grounds: Grounds, writer: Writer) -> str:
    if writer == "user" and grounds.asked_scope is not None:
        return grounds.asked_scope
    may_widen = writer == "user" or (grounds.own_words and not grounds.loosens and not grounds.review_only)
    return widen(current.scope) if grounds.other_project and may_widen else current.scope
