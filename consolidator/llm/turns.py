"""A session as its prompts, each with a little of what the agent had just done."""

from collections import Counter, deque
from dataclasses import dataclass
from itertools import groupby

from consolidator.extract.decisions.menus import menu_of
from consolidator.extract.decisions.offers import Offer
from consolidator.extract.steps import relative_path
from consolidator.language.provenance import spans_of
from consolidator.language.speech import is_acknowledgement
from consolidator.llm.templates import redacted
from consolidator.model import Session
from consolidator.observations import Observation
from consolidator.privacy.tool_calls import PATH_FIELDS
from consolidator.store.ledger.observations import as_observation
from consolidator.store.store import Store
from consolidator.text.prose import digest, flatten, shorten
from consolidator.tool_calls.questions import Question
from consolidator.tool_calls.shell import command_line

_PROMPT_LENGTH = 2000
_REPLY_LENGTH = 240
_CALL_LENGTH = 100
_MOST_CALLS = 3
_MOST_OPTIONS = 5
_OPTION_LENGTH = 80
_PASTE_LENGTH = {"quoted": 160, "pasted": 500, "script": 300}
_ORIGINS = {
    "queued": "typed while the agent was working",
    "rejection": "typed on rejecting a tool call",
    "headless": "perhaps sent by a script",
    "imported": "copied from another session",
}


@dataclass(frozen=True)
class Turn:
    """A prompt, and in `before`, what the agent did and said just before it."""

    key: str
    prompt: Observation
    before: str
    offered: str = ""
    """The options and the recommendation that the prompt may be answering."""

    @property
    def shown(self) -> dict[str, str]:
        text = self.prompt.text
        is_idle = is_acknowledgement(text) and self.prompt.origin == "typed" and not self.offered
        fields = {
            "before": "" if is_idle else self.before,
            "offered": self.offered,
            "how": _ORIGINS.get(self.prompt.origin, ""),
            "typed": cut_middle(_with_pastes_marked(redacted(text)), _PROMPT_LENGTH),
        }
        return {name: value for name, value in fields.items() if value}


def turns_of(store: Store, session: Session) -> list[Turn]:
    turns = []
    seen: Counter[str] = Counter()
    calls: deque[str] = deque(maxlen=_MOST_CALLS)
    reply = ""
    menu: list[Question] = []
    for observation in map(as_observation, store.ledger.rows_of(session.id)):
        if observation.kind == "prompt":
            # Not keyed by time, which changes when the transcript's record replaces a hook's.
            words = digest(observation.text.split())
            seen[words] += 1
            before = list(calls)
            if reply:
                before.append(f"said: {cut_middle(flatten(redacted(reply)), _REPLY_LENGTH)}")
            if observation.origin != "rewound":
                key, offered = digest("draft", session.id, words, seen[words]), _offered(redacted(reply), before)
                if observation.origin == "answer":
                    offered = _left_open(menu) or offered
                turns.append(Turn(key, observation, "; ".join(before), offered))
            reply = ""
            calls.clear()
        elif observation.kind == "reply":
            reply = observation.text
        elif observation.kind == "interrupt":
            calls.append("was interrupted")
        elif observation.tool and not observation.origin:
            calls.append(_call(observation, session))
            menu = menu_of(observation.tool)
    return turns


def _offered(reply: str, before: list[str]) -> str:
    """What `before` leaves out of the agent's options, its recommendation and its question."""
    offer = Offer(reply)
    options = [f"{option.label}) {shorten(option.name, _OPTION_LENGTH)}" for option in offer.options[:_MOST_OPTIONS]]
    said = [offer.recommendation, offer.question if options or offer.recommendation else ""]
    shown = " ".join(before).replace("**", "")
    left_out = [shorten(text, _REPLY_LENGTH * 2 // 3) for text in dict.fromkeys(said) if text not in shown]
    return "; ".join([*options, *left_out])


def _left_open(menu: list[Question]) -> str:
    """The multiple-choice questions that the user answered in words of their own."""
    asked = [f"{question.text} ({', '.join(question.options)})" for question in menu if not question.picked]
    return "; ".join(shorten(redacted(text), _REPLY_LENGTH) for text in asked)


def _call(observation: Observation, session: Session) -> str:
    """What it did, and none of the output: a tool's output is never the source of a rule."""
    tool = observation.tool
    assert tool is not None
    path = next((str(tool.input[name]) for name in PATH_FIELDS if name in tool.input), "")
    detail = command_line(tool.input.get("command")) or relative_path(path, observation.cwd, session)
    ending = {"rejected": " (rejected)", "error": " (failed)"}.get(tool.status, "")
    return shorten(redacted(f"{tool.name} {detail}"), _CALL_LENGTH) + ending


def _with_pastes_marked(prompt: str) -> str:
    """What is not the user's own is shortened, and put between ⟦ and ⟧."""
    spans = spans_of(prompt)
    if all(span.source == "own" for span in spans):
        return prompt
    parts = []
    for is_own, group in groupby(spans, key=lambda span: span.source == "own"):
        run = list(group)
        text = " ".join(span.text.strip() for span in run)
        if not is_own:
            longest = max(_PASTE_LENGTH[span.source] for span in run)
            text = f"⟦{cut_middle(flatten(text), longest).replace('⟧', ']')}⟧"
        parts.append(text)
    return "\n".join(parts)


def cut_middle(text: str, limit: int) -> str:
    text = redacted(text)  # first, or the cut could take the tag that makes a span private
    return text if len(text) <= limit else f"{text[: limit // 2]} […] {text[-(limit // 2) :]}"
