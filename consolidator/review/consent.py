"""Checks an agent's claim that the user said yes to a proposal. In doubt they did not: they can always say it again."""

from dataclasses import dataclass, field

from consolidator.entries.moves import rule_of
from consolidator.errors import UserError
from consolidator.language.lexicon import pattern, says
from consolidator.language.provenance import spans_of
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.stance import terms_in
from consolidator.model import Note
from consolidator.observations import Observation
from consolidator.review.items import Item
from consolidator.store.ledger.observations import as_observation
from consolidator.store.store import Store
from consolidator.text.prose import digest, fold
from consolidator.text.times import format_time

_PROMPTS_SEARCHED = 50


def version_of(entry: Note) -> str:
    """A yes holds for the proposal as it was shown, and not once it is reworded."""
    return digest(str(entry.path), rule_of(entry), entry.keywords, entry.triggers, entry.when)


@dataclass
class _Listing:
    """One version of a proposal, and the times at which the agent was given it."""

    id: str
    terms: frozenset[str]
    times: list[str] = field(default_factory=list)


class Consent:
    """Remembers what one agent was shown, and which of the user's answers it has used."""

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self._listings: dict[str, _Listing] = {}
        self._used: set[tuple[str, str]] = set()

    def note_listed(self, store: Store, items: list[Item]) -> None:
        for item in items:
            listing = self._listings.setdefault(
                version_of(item.entry), _Listing(item.id, terms_in(rule_of(item.entry)))
            )
            listing.times.append(format_time(store.now))

    def verify(self, store: Store, proposal: Note, quote: str) -> Observation:
        """The prompt in which the user said yes. `UserError` says what is missing."""
        if loosens_a_safeguard(rule_of(proposal)):
            raise UserError("This rule loosens a safeguard. The user accepts it with `consolidator review`.")
        listing = self._listings.get(version_of(proposal))
        if listing is None:
            raise UserError("List the proposal as it is now with memory_review, show it to the user, and ask them.")
        answers = self._prompts_since(store, listing.times[0])
        quoted = _comparable(quote).strip('"“”「」.。 ')
        if not (answers and quoted and quoted in _comparable("".join(_own_sentences(answers[0])))):
            raise UserError(
                "Ask the user, and wait. `quote` must be their own words, from the latest message that they typed in "
                "this project, and that must come after you listed the proposal."
            )
        answer = answers[0]
        is_first_answer = len(answers) == 1 or answers[1].time < _last_before(listing.times, answer.time)
        if not self._is_yes(answer, listing, is_first_answer and _was_asked(store, answer, listing)):
            raise UserError(f"That is no plain yes to this proposal. The user can answer “accept {listing.id}”.")
        return answer

    def note_used(self, prompt: Observation) -> None:
        self._used.add((prompt.session, prompt.time))

    def _prompts_since(self, store: Store, time: str) -> list[Observation]:
        """Newest first, and without those of scripts."""
        latest = store.outcomes.prompts(store.projects().scopes_at(self.cwd), _PROMPTS_SEARCHED)
        sessions = {session for session, _, when, _ in latest if when > time}
        prompts = [prompt for session in sessions for prompt in store.ledger.prompts_of(session)]
        now = format_time(store.now)
        typed = [prompt for prompt in prompts if time < prompt.time <= now and prompt.origin != "headless"]
        return sorted(typed, key=lambda prompt: prompt.time, reverse=True)

    def _is_yes(self, answer: Observation, listing: _Listing, was_just_asked: bool) -> bool:
        """The whole message counts, since the agent chose what to quote of it."""
        own = _own_sentences(answer)
        ids = {known.id for known in self._listings.values()}
        if any(listing.id in sentence for sentence in own):
            about_it = [text for text in own if listing.id in text or not any(other in text for other in ids)]
            naming = " ".join(sentence for sentence in own if listing.id in sentence)
            for known in ids:
                naming = naming.replace(known, " ")
            return _only_agrees(naming, listing) and not _has_doubt(" ".join(about_it))
        message = " ".join(own)
        is_spent = (answer.session, answer.time) in self._used and not says("assent_to_all", message)
        names_another = any(other in message for other in ids)
        return (
            was_just_asked and _only_agrees(message, listing) and not (is_spent or names_another or _has_doubt(message))
        )


def _own_sentences(prompt: Observation) -> list[str]:
    return [span.text for span in spans_of(prompt.text, prompt.origin) if span.source == "own"]


def _comparable(text: str) -> str:
    return "".join(fold(text).split()).replace("’", "'")


def _only_agrees(text: str, listing: _Listing) -> bool:
    """Whatever else it says must be about this proposal, or the yes may be to something else."""
    rest = pattern("assent_filler").sub(" ", pattern("assent").sub(" ", text))
    return says("assent", text) and terms_in(rest) <= listing.terms


def _was_asked(store: Store, answer: Observation, listing: _Listing) -> bool:
    """Whether the agent's last words before the answer were about the proposal. Not every client records them."""
    observations = map(as_observation, store.ledger.rows_of(answer.session))
    replies = [reply.text for reply in observations if reply.kind == "reply" and reply.time <= answer.time]
    return (
        not replies or listing.id in replies[-1] or 2 * len(listing.terms & terms_in(replies[-1])) > len(listing.terms)
    )


def _has_doubt(text: str) -> bool:
    return says("negation", text) or says("reservation", text)


def _last_before(times: list[str], moment: str) -> str:
    return max(time for time in times if time < moment)
