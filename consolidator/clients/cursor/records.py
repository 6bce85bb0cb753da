"""The one form that Cursor's three kinds of history are given before they are read."""

from dataclasses import dataclass


@dataclass
class Chat:
    """Begins a chat. That of a subagent has the session in which it was started as its `parent`."""

    id: str
    folder: str = ""
    parent: str = ""
    title: str = ""
    time: object = None


@dataclass
class Message:
    """A `prompt`, a `reply` or an `interrupt`."""

    kind: str
    text: str = ""
    time: object = None


@dataclass
class Call:
    """A tool call under Cursor's own names."""

    name: str
    arguments: object
    output: str = ""
    exit_code: int | None = None
    is_rejected: bool = False
    has_failed: bool = False
    is_running: bool = False
    time: object = None


@dataclass
class Unknown:
    """Something in a form that is not known, which may mean that the format has changed."""

    what: str


Item = Chat | Message | Call | Unknown
