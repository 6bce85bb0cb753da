"""A session as its prompts, each with a little of what the agent had just done."""

from collections import Counter, deque
from dataclasses import dataclass

from consolidator.extract.steps import relative_path
from consolidator.language.speech import own_lines
from consolidator.llm.templates import scrubbed
from consolidator.model import Observation, Session
from consolidator.privacy.tool_calls import PATH_FIELDS
from consolidator.store.ledger.observations import as_observation
from consolidator.store.store import Store
from consolidator.text.prose import digest, shorten
from consolidator.tool_calls.shell import command_line

_PROMPT = 2000
_REPLY = 240
_CALL = 100
_CALLS = 3
_ARRIVALS = {
    "queued": "typed while the agent was working",
    "rejection": "typed on rejecting a tool call",
    "headless": "perhaps sent by a script",
}


@dataclass(frozen=True)
class Turn:
    key: str
    prompt: Observation
    before: str

    @property
    def shown(self) -> dict[str, str]:
        fields = {"before": self.before, "how": _ARRIVALS.get(self.prompt.origin, ""), "typed": _clip(self.prompt.text)}
        return {name: value for name, value in fields.items() if value}


def turns_of(store: Store, session: Session) -> list[Turn]:
    turns, seen, reply, calls = [], Counter[str](), "", deque[str](maxlen=_CALLS)
    for observation in map(as_observation, store.ledger.rows_of(session.id)):
        if observation.kind == "prompt":
            # Not keyed by time, which changes when the transcript's record replaces a hook's.
            words = digest(observation.text.split())
            seen[words] += 1
            said = [f"said: {cut_middle(' '.join(reply.split()), _REPLY)}"] * bool(reply)
            turns.append(Turn(digest("draft", session.id, words, seen[words]), observation, "; ".join([*calls, *said])))
            reply = ""
            calls.clear()
        elif observation.kind == "reply":
            reply = observation.text
        elif observation.kind == "interrupt":
            calls.append("was interrupted")
        elif observation.tool and not observation.origin:
            calls.append(_call(observation, session))
    return turns


def _call(observation: Observation, session: Session) -> str:
    """What it did, and none of the output: a tool's output is never the source of a rule."""
    tool = observation.tool
    assert tool is not None
    path = next((str(tool.input[name]) for name in PATH_FIELDS if name in tool.input), "")
    detail = command_line(tool.input.get("command")) or relative_path(path, observation.cwd, session)
    ending = {"rejected": " (rejected)", "error": " (failed)"}.get(tool.status, "")
    return shorten(f"{tool.name} {detail}", _CALL) + ending


def _clip(text: str) -> str:
    """What was pasted goes first."""
    return text if len(text) <= _PROMPT else cut_middle("\n".join(own_lines(text)) or text, _PROMPT)


def cut_middle(text: str, limit: int) -> str:
    text = scrubbed(text)  # first, or the cut could take the tag that makes a span private
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-(limit // 2) :]}"
