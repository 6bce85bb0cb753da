"""Finds the prompt that a model or an agent says it is quoting."""

from collections.abc import Iterable
from dataclasses import dataclass

from consolidator.extract.corrections.grounding import cues_in, find_quote
from consolidator.model import Evidence, Observation
from consolidator.notes import entry as entry_format
from consolidator.notes.markdown import one_line
from consolidator.store.store import Store


@dataclass(frozen=True)
class Said:
    """A quote, with the whole prompt that holds it."""

    evidence: Evidence
    prompt: Observation

    @classmethod
    def find(cls, quote: str, prompts: Iterable[Observation]) -> "Said | None":
        """In the first prompt that holds it; one that a person typed comes before a headless one."""
        for prompt in sorted(prompts, key=lambda prompt: prompt.origin == "headless"):
            if found := find_quote(quote, prompt.text):
                return cls(Evidence(one_line(found), prompt.session, prompt.time[:10]), prompt)
        return None

    @property
    def headless(self) -> bool:
        return self.prompt.origin == "headless"

    @property
    def has_cues(self) -> bool:
        return bool(cues_in(self.evidence.quote, self.prompt.text, self.prompt.origin))

    @property
    def is_standing(self) -> bool:
        return any(cue.standing for cue in cues_in(self.evidence.quote, self.prompt.text, self.prompt.origin))

    def block(self, first: bool) -> str:
        return entry_format.sighting(self.evidence, self.headless, first)


def typed_by_user(store: Store, quote: str) -> Said | None:
    words = quote.replace("’", " ").replace("'", " ").split()
    longest = max((word.strip('"“”「」….。') for word in words), key=len, default="")
    return Said.find(quote, store.ledger.prompts_holding(longest)) if longest else None
