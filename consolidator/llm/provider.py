"""What a model provider must do, and the requests and replies that it deals in. Nothing here is one vendor's."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, runtime_checkable
from urllib.parse import urlsplit

from consolidator.errors import UserError
from consolidator.model import Usage

if TYPE_CHECKING:
    from consolidator.llm.keys import Key


@dataclass(frozen=True)
class Request:
    """A prompt, and the JSON schema that the reply must follow."""

    model: str
    system: str
    user: str
    schema: dict[str, Any]
    most: Usage
    """Its estimated input, and the longest reply that it allows."""


Fault = Literal["reply", "server", "too-large", "busy", "unreachable", "set-up"]
"""What went wrong. The last three never count against the input, and the last two end the run.

`unreachable` may pass by itself, as a plan's limit does. `set-up` is for the user to mend.
"""


@dataclass(frozen=True)
class Answer:
    """The model's text, not yet checked against the schema."""

    text: str
    usage: Usage | None
    """None if the server did not count. The request is then charged at its `most`."""


@dataclass(frozen=True)
class Failure:
    """Why there is no answer. `cause` is shown to the user, so it must hold no secret."""

    fault: Fault
    cause: str
    usage: Usage | None = field(default_factory=Usage)
    """None if the request may have been billed."""
    status: int = 0
    """The HTTP status, if there was one."""

    @property
    def ends_run(self) -> bool:
        return self.fault in ("unreachable", "set-up")


Reply = Answer | Failure


@dataclass(frozen=True)
class RemoteBatch:
    """A batch as the server reports it."""

    id: str
    time: float
    size: int
    has_ended: bool


class Provider(Protocol):
    """A way to reach a model. A dry run makes one too, so making one must be quick and must not need a key."""

    server: str
    """Where requests go. A batch is collected only from the server that it was sent to."""
    caution: str
    """What the user must know before they rely on it, if anything."""

    @property
    def key(self) -> "Key | None":
        """None if it signs in by itself."""

    def check_set_up(self) -> None:
        """Raises `UserError` for what the user must mend before anything is sent, such as a missing key."""

    def request_body(self, request: Request) -> dict[str, Any]:
        """What `ask` would send. A dry run shows it."""

    def ask(self, request: Request) -> Reply:
        """Waits for the reply. An error is returned as a `Failure`, never raised."""


@runtime_checkable
class BatchProvider(Provider, Protocol):
    """A provider that also takes many requests at once and answers them later."""

    def submit(self, requests: dict[str, Request]) -> str | Failure:
        """Takes requests by their ids, and returns the server's id for the batch."""

    def batch(self, remote: str) -> RemoteBatch | Failure: ...

    def batches_since(self, time: float) -> list[RemoteBatch] | Failure: ...

    def results(self, remote: str) -> dict[str, Reply] | Failure:
        """The replies of a batch that has ended, by the ids of their requests."""


def check_address(server: str) -> None:
    try:
        parts = urlsplit(server)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not server.isprintable():
        raise UserError("`base_url` under [llm] must begin with http:// or https://, and name a server.")
