"""Coverage verdicts on the pairs of entry and rule that share enough to be worth asking about."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from consolidator.coverage.sources import RuleSource, read_managed
from consolidator.coverage.verdicts import verdict_on
from consolidator.errors import RefusedError
from consolidator.gate.batch import Batch
from consolidator.instructions.match import is_taken_back
from consolidator.instructions.statements import Statement
from consolidator.language.dates import pin_dates
from consolidator.language.stance import terms_in
from consolidator.llm.exclusions import allowed_entries
from consolidator.llm.jobs.base import Job, Piece, ReplyAction, RequestInput
from consolidator.llm.jobs.schemas import Judgement, Judgements
from consolidator.llm.turns import cut_middle
from consolidator.model import Note, Refusal
from consolidator.notes.markdown import one_line
from consolidator.search.semantic.shortlist import nearest_statements
from consolidator.store.ledger.llm_findings import Claim
from consolidator.store.store import Store
from consolidator.text.prose import digest, flatten, shorten

_RULES_BY_WORDS = 4
_RULES_BY_MEANING = 2
_NEAR = 0.3
_RULE_LENGTH = 800
_SHORTEST_QUOTE = 6


@dataclass(frozen=True)
class _Rule:
    source: RuleSource
    statement: Statement
    terms: frozenset[str]

    @property
    def shown(self) -> dict[str, str]:
        shown = {"text": cut_middle(self.statement.text, _RULE_LENGTH)}
        if self.is_narrowed:
            shown["only_when"] = self.statement.condition or "as its context says"
        elif trigger := str(self.source.trigger):
            shown["only_when"] = cut_middle(trigger, _RULE_LENGTH)
        return shown

    @property
    def is_narrowed(self) -> bool:
        return self.statement.force == "narrowed"


class CoverJob(Job):
    """Asks whether a managed rule already says what an entry says."""

    name = setting = "cover"
    reply = Judgements
    most_pieces = 10

    def __init__(self) -> None:
        self._nearest: tuple[str, dict[str, list[str]]] = "", {}

    def pieces(self, store: Store, session: str) -> list[Piece]:
        sources = read_managed(store.managed).sources
        rules = [
            _Rule(source, statement, terms_in(statement.text))
            for source in sources
            for statement in source.statements
            if statement.force in ("binding", "narrowed")
        ]
        if not rules:
            return []
        entries = [
            entry
            for entry in allowed_entries(store)
            if entry.state == "active" and verdict_on(entry, sources).match.verdict != "full"
        ]
        found = []
        by_meaning = self._by_meaning(store, [entry.reminder for entry in entries], [r.statement.text for r in rules])
        for entry in entries:
            if near := _shortlist(entry, rules, by_meaning.get(entry.reminder, [])):
                shown = {"reminder": entry.reminder, "rules": [{"id": name, **r.shown} for name, r in near.items()]}
                places = [rule.source.path for rule in near.values()]
                found.append(Piece(digest("cover", entry.id or entry.path, shown, places), shown, (entry, near)))
        return found

    def _by_meaning(self, store: Store, reminders: list[str], statements: list[str]) -> dict[str, list[str]]:
        """The statements nearest to each reminder. They are cached, so as not to be embedded for each request."""
        key = digest(store.config.semantic_enabled, reminders, statements)
        if self._nearest[0] != key:
            found = nearest_statements(
                store.home, store.config, reminders, statements, store.notices, _RULES_BY_MEANING
            )
            self._nearest = key, {name: [text for text, near in pairs if near > _NEAR] for name, pairs in found.items()}
        return self._nearest[1]

    def actions(self, store: Store, batch: Batch, offered: RequestInput, reply: Judgements) -> Iterator[ReplyAction]:
        for piece in offered.pieces.values():
            store.llm_findings.drop(Claim, _key(store, piece.source[0]))
        # Of two verdicts on one entry, the weaker is applied last.
        for verdict in sorted(reply.verdicts, key=lambda verdict: verdict.verdict):
            yield ReplyAction(verdict, [verdict.entry], partial(_save_verdict, store, offered, verdict))


def _key(store: Store, entry: Note) -> str:
    return store.folders.key(entry.path)


def _shortlist(entry: Note, rules: list[_Rule], by_meaning: list[str]) -> dict[str, _Rule]:
    """The rules worth asking about. Keywords count too: they often name the subject in the rule's language."""
    terms = terms_in(f"{entry.reminder} {' '.join(entry.keywords)}")
    near = sorted(
        (rule for rule in rules if terms & rule.terms),
        key=lambda rule: -len(terms & rule.terms) / (len(rule.terms) + 8) ** 0.5,
    )
    chosen = near[:_RULES_BY_WORDS] + [
        rule for rule in rules if rule.statement.text in by_meaning and rule not in near[:_RULES_BY_WORDS]
    ]
    return {f"r{number}": rule for number, rule in enumerate(chosen, 1)}


def _save_verdict(store: Store, offered: RequestInput, verdict: Judgement) -> None:
    piece = offered.piece(verdict.entry)
    if piece is None or verdict.verdict == "none":
        return
    entry, rules = piece.source
    rule: _Rule | None = rules.get(verdict.rule)
    quote, angle = flatten(verdict.quote), pin_dates(shorten(one_line(verdict.angle), 100), "")
    if rule is None:
        _refuse(
            "evidence", f"The entry {verdict.entry} has no rule “{verdict.rule[:40]}”. Use one of {', '.join(rules)}."
        )
    elif len(quote) < min(_SHORTEST_QUOTE, len(rule.statement.text)) or quote not in flatten(rule.statement.text):
        _refuse("evidence", f"The rule {verdict.rule} does not hold “{shorten(quote, 60)}”. Quote it word for word.")
    elif is_taken_back(entry.reminder, rule.source.statements):
        _refuse("cover", f"The file of {verdict.rule} opposes or withdraws this reminder, so the verdict is none.")
    elif verdict.verdict == "full" and rule.is_narrowed:
        _refuse("cover", f"The rule {verdict.rule} holds only under a condition, so the verdict is at most partial.")
    elif verdict.verdict == "partial" and not angle:
        _refuse("format", "A partial verdict says in `angle` what the reminder adds.")
    else:
        where, whole = str(rule.source.path), digest(flatten(rule.statement.text))
        claim = Claim(entry.reminder, verdict.verdict, where, whole, one_line(quote), angle, offered.task.credit)
        store.llm_findings.save(_key(store, entry), claim, next((cited.session for cited in entry.evidence), ""))


def _refuse(rule: str, message: str) -> None:
    raise RefusedError([Refusal(rule, message)])
