"""A session as its prompts, each with a little of what the agent had just done."""

from collections import Counter, deque
from dataclasses import dataclass

from consolidator.extract.steps import relative_path
from consolidator.language.speech import own_lines
from consolidator.llm.templates import redacted
from consolidator.model import Observation, Session
from consolidator.privacy.tool_calls import PATH_FIELDS
from consolidator.store.ledger.observations import as_observation
from consolidator.store.store import Store
from consolidator.text.prose import digest, shorten
from consolidator.tool_calls.shell import command_line

_PROMPT_LENGTH = 2000
_REPLY_LENGTH = 240
_CALL_LENGTH = 100
_MOST_CALLS = 3
_ORIGINS = {
    "queued": "typed while the agent was working",
    "rejection": "typed on rejecting a tool call",
    "headless": "perhaps sent by a script",
}


@dataclass(frozen=True)
class Turn:
    """A prompt, and in `before`, what the agent did and said just before it."""

    key: str
    prompt: Observation
    before: str

    @property
    def shown(self) -> dict[str, str]:
        fields = {"before": self.before, "how": _ORIGINS.get(self.prompt.origin, ""), "typed": _clip(self.prompt.text)}
        return {name: value for name, value in fields.items() if value}


def turns_of(store: Store, session: Session) -> list[Turn]:
    turns = []
    seen: Counter[str] = Counter()
    calls: deque[str] = deque(maxlen=_MOST_CALLS)
    reply = ""
    for observation in map(as_observation, store.ledger.rows_of(session.id)):
        if observation.kind == "prompt":
            # Not keyed by time, which changes when the transcript's record replaces a hook's.
            words = digest(observation.text.split())
            seen[words] += 1
            before = list(calls)
            if reply:
                before.append(f"said: {cut_middle(' '.join(redacted(reply).split()), _REPLY_LENGTH)}")
            turns.append(Turn(digest("draft", session.id, words, seen[words]), observation, "; ".join(before)))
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
    return shorten(redacted(f"{tool.name} {detail}"), _CALL_LENGTH) + ending


def _clip(text: str) -> str:
    """Shortens a long prompt: pasted text is dropped first, then the middle."""
    text = redacted(text)  # first, or a secret could lose the line that names it
    return text if len(text) <= _PROMPT_LENGTH else cut_middle("\n".join(own_lines(text)) or text, _PROMPT_LENGTH)


def cut_middle(text: str, limit: int) -> str:
    text = redacted(text)  # first, or the cut could take the tag that makes a span private
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-(limit // 2) :]}"
