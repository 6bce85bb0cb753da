"""The user's words behind an entry: finds the prompt that holds a quote, and says whose words they are."""

from collections.abc import Iterable
from dataclasses import dataclass

from consolidator.extract.corrections.grounding import cues_in, find_quote
from consolidator.language.provenance import Source, source_of, spans_of
from consolidator.model import Evidence, Note
from consolidator.notes import entry as entry_format
from consolidator.notes.markdown import one_line
from consolidator.observations import Observation
from consolidator.privacy.tool_calls import PATH_FIELDS
from consolidator.store.ledger.observations import as_observation
from consolidator.store.ledger.sightings import Sighting
from consolidator.store.store import Store


@dataclass(frozen=True)
class Said:
    """A quote, with the whole prompt that holds it."""

    evidence: Evidence
    prompt: Observation
    source: Source

    @classmethod
    def find(cls, quote: str, prompts: Iterable[Observation]) -> "Said | None":
        """In the first prompt in which they are the user's own words, or else in the first that holds them."""
        first = None
        for prompt in prompts:
            if found := find_quote(quote, prompt.text):
                evidence = Evidence(one_line(found), prompt.session, prompt.time[:10])
                said = cls(evidence, prompt, source_of(found, prompt.text, prompt.origin))
                if said.is_own:
                    return said
                first = first or said
        return first

    @property
    def is_own(self) -> bool:
        return self.source == "own"

    @property
    def has_cues(self) -> bool:
        return bool(cues_in(self.evidence.quote, self.prompt.text, self.prompt.origin))

    @property
    def is_standing(self) -> bool:
        return any(cue.standing for cue in cues_in(self.evidence.quote, self.prompt.text, self.prompt.origin))

    def block(self, first: bool) -> str:
        return entry_format.sighting(self.evidence, self.source, first)


def typed_by_user(store: Store, quote: str) -> Said | None:
    words = quote.replace("’", " ").replace("'", " ").split()
    longest = max((word.strip('"“”「」….。') for word in words), key=len, default="")
    return Said.find(quote, store.ledger.prompts_holding(longest)) if longest else None


def quotes_behind(store: Store, entry: Note) -> list[Said]:
    """If the ledger no longer has a quote's session, the quote stands in for its prompt."""
    found, typed = [], entry_format.typed_in(f"{entry.body}\n")
    for evidence in entry.evidence:
        prompts = store.ledger.prompts_of(evidence.session)
        if not prompts:
            origin = "typed" if evidence.session in typed else "headless"
            prompts = [Observation(evidence.session, "prompt", evidence.date, text=evidence.quote, origin=origin)]
        if said := Said.find(evidence.quote, prompts):
            found.append(said)
    return found


def evidence_of(sighting: Sighting) -> Evidence:
    return Evidence(one_line(sighting.correction.quote), sighting.session, sighting.correction.time[:10])


def sightings_behind(store: Store, entry: Note) -> list[Sighting]:
    sessions = dict.fromkeys(evidence.session for evidence in entry.evidence)
    found = (sighting for session in sessions for sighting in store.sightings.of_session(session))
    cited = set(entry.evidence)
    return [sighting for sighting in found if evidence_of(sighting) in cited]


def context_of(store: Store, said: Said) -> str:
    """What a quote may refer to: the user's words in this prompt and the last, and what the agent did in between."""
    earlier: list[str] = []
    turn: list[str] = []
    for observation in map(as_observation, store.ledger.rows_of(said.evidence.session)):
        if observation.kind == "prompt":
            own = [span.text for span in spans_of(observation.text) if span.source == "own"]
            if (observation.text, observation.time) == (said.prompt.text, said.prompt.time):
                return "\n".join([*earlier, *turn, *own])
            earlier, turn = own, []
        elif observation.tool:
            turn += [str(observation.tool.input.get(name, "")) for name in ("command", *PATH_FIELDS)]
            turn.append(observation.tool.name)
        elif observation.kind == "reply":
            turn.append(observation.text)
    return ""
