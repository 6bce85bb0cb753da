"""A request, and what can come of it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from consolidator.model import Usage


@dataclass(frozen=True)
class Request:
    model: str
    system: str
    user: str
    schema: dict[str, Any]
    most: Usage
    """Its estimated input, and the longest reply that it allows."""

    def parameters(self) -> Any:
        return {
            "model": self.model,
            "max_tokens": self.most.output,
            "system": [{"type": "text", "text": self.system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": self.user}],
            "output_config": {"format": {"type": "json_schema", "schema": self.schema}},
        }


Fault = Literal["reply", "server", "too-large", "unreachable", "set-up"]
"""Whose fault it is. The last two are no fault of the input, and end the run."""


@dataclass(frozen=True)
class Answer:
    text: str
    usage: Usage | None


@dataclass(frozen=True)
class Failure:
    fault: Fault
    cause: str
    usage: Usage | None = field(default_factory=Usage)
    """None if the request may have been billed."""
    status: int = 0


Reply = Answer | Failure
