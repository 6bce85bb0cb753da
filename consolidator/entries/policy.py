"""Decides whether an entry is active and where it holds. Every writer asks here, and nothing here reads or writes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from consolidator.model import State
from consolidator.scopes import USER_SCOPE, widen

Writer = Literal["user", "agent", "model", "miner"]
"""The user by a command, the agent in the session, the opt-in model, or the rules that need no model."""


class Status(NamedTuple):
    """An entry's state and scope."""

    state: State
    scope: str


@dataclass(frozen=True)
class Grounds:
    """What is known of the words that an entry is being made or changed for."""

    project: str
    """Where they were said."""
    accepted: bool = False
    """The user accepted the entry, or saved it with `remember`."""
    own_words: bool = False
    """A person typed them."""
    supported: bool = False
    """The reminder says what they say."""
    standing: bool = False
    """They say plainly that the rule holds from now on."""
    returned: bool = False
    """The rule was also given in another session, and reads as a rule."""
    opposed: bool = False
    """An active entry says the opposite."""
    universal: bool = False
    """They state a preference that is not about one codebase."""
    other_project: bool = False
    """They repeat an entry that this project does not see."""
    asked_scope: str | None = None
    """The scope that the writer asks for, if any."""


def decide(current: Status | None, grounds: Grounds, writer: Writer) -> Status:
    """`current` is None for a new entry."""
    if current and current.state == "retired":
        return current
    state = "active" if current and current.state == "active" else _state(grounds, writer)
    if current is None:
        return Status(state, _first_scope(state, grounds, writer))
    return Status(state, _next_scope(current, grounds, writer))


def _state(grounds: Grounds, writer: Writer) -> State:
    if writer == "user":
        return "active" if grounds.accepted else "proposed"
    if not grounds.own_words or not grounds.supported:
        return "proposed"
    if grounds.opposed and writer != "agent":  # the gate refuses an agent's, so that the agent can ask the user
        return "proposed"
    if grounds.standing or grounds.returned or writer == "agent":
        return "active"
    return "proposed"


def _first_scope(state: State, grounds: Grounds, writer: Writer) -> str:
    if writer == "miner":
        return USER_SCOPE if grounds.universal else grounds.project
    if grounds.asked_scope is None:
        return grounds.project
    # A model's opinion alone does not put an active rule in every project.
    if writer == "model" and state == "active" and not grounds.universal:
        return grounds.project
    return grounds.asked_scope


def _next_scope(current: Status, grounds: Grounds, writer: Writer) -> str:
    if writer == "user" and grounds.asked_scope is not None:
        return grounds.asked_scope
    if grounds.other_project and (grounds.own_words or writer == "user"):
        return widen(current.scope)
    return current.scope
