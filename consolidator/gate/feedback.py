"""The rules for feedback entries. A proposal must pass only `trust`; the rest apply when it becomes active."""

from collections.abc import Iterator
from pathlib import Path

from consolidator.checkout.team_folder import is_team_rule
from consolidator.enforcement.lines import stated_lines
from consolidator.extract.corrections.wording import reminder_problem
from consolidator.gate.rules import new_quotes, pieces_of
from consolidator.gate.subject import Rule, Subject
from consolidator.language.nouns import is_vague
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.stance import Relation, relation
from consolidator.model import Note, Refusal
from consolidator.notes import frontmatter
from consolidator.notes.entry import Wording, stated_wording
from consolidator.notes.retirement import RETIRED_FOOTER
from consolidator.scopes import is_shared, visible_from
from consolidator.text.prose import shorten


def trust(subject: Subject) -> str | None:
    if not subject.is_entry or subject.author != "extractor":
        return None
    quotes = new_quotes(subject)
    if subject.before is None and not quotes:
        return "A mined rule must quote the user. Add their words under `**Why:**`, with the session."
    for quote in quotes:
        if not subject.context.was_said(quote.session, pieces_of(quote.quote), by_user=True):
            return f"The user did not type “{shorten(quote.quote, 60)}”. Rest the rule on their own words."
    return None


def _keywords_problem(listed: list[str]) -> str:
    if not listed:
        return "The entry has no keywords. List the words that a prompt would hold when the reminder is needed."
    if all(map(is_vague, listed)):
        return f"“{', '.join(listed)}” would match almost any prompt. Add a tool, command or term of this rule."
    return ""


def wording_refusals(wording: Wording) -> list[Refusal]:
    """For wording that is offered as an entry, even if it then only adds to an existing one."""
    problems = {"reminder": reminder_problem(wording.reminder), "keywords": _keywords_problem(wording.keywords)}
    return [Refusal(rule, problem) for rule, problem in problems.items() if problem]


def _is_new(subject: Subject, field: str) -> bool:
    """Whether an active entry's field is yet to be judged: it is new, changed, or was only proposed."""
    if not subject.is_entry or subject.state != "active":
        return False
    before = stated_wording(frontmatter.parse(subject.before or ""))
    is_changed = getattr(before, field) != getattr(stated_wording(subject.document), field)
    return is_changed or subject.state_before in (None, "proposed")


def reminder(subject: Subject) -> str | None:
    return reminder_problem(stated_wording(subject.document).reminder) if _is_new(subject, "reminder") else None


def keywords(subject: Subject) -> str | None:
    return _keywords_problem(stated_wording(subject.document).keywords) if _is_new(subject, "keywords") else None


def safeguard(subject: Subject) -> str | None:
    """The policy keeps such a rule a proposal. This also holds an agent's own Write or Edit to that."""
    if subject.author == "user" or subject.note is None or not subject.is_entry or subject.state != "active":
        return None
    rule = subject.note.reminder or subject.note.description
    was_there = subject.state_before in ("active", "retired") and rule in (subject.before or "")
    if was_there or not loosens_a_safeguard(rule):
        return None
    return "This rule loosens a safeguard, so only the user can make it active. Propose it with `memory_remember`."


def enforce(subject: Subject) -> str | None:
    if subject.author == "user" or subject.note is None:
        return None
    if stated_lines(subject.text) == stated_lines(subject.before or ""):
        return None
    return "Only the user switches a check on or off. Leave the `enforce:` lines as they are, and ask them."


def team(subject: Subject) -> str | None:
    if subject.author in ("agent", "extractor") and is_team_rule(subject.path):
        return "Only the user accepts a team rule, in `consolidator review`. To change one, edit the repository's file."
    return None


def _others(subject: Subject, related: Relation) -> Iterator[Note]:
    """The active entries that would be shown beside this one, if it is newly active, moved or reworded."""
    note = subject.note
    if note is None or not subject.is_entry or subject.state != "active":
        return
    if is_team_rule(note.path):  # it outranks the other, or is outranked
        return
    if subject.state_before == "active" and not subject.moved and not _is_new(subject, "reminder"):
        return
    scopes = visible_from(subject.context.scopes_of(note.scope))
    # A user-scope rule reaches every project. It may repeat a project's, which is how rules are promoted.
    everywhere = is_shared(note.scope) and related == "opposite"
    for other in subject.entries():
        is_beside = other.state == "active" and (everywhere or other.scope in scopes)
        if is_beside and relation(note.reminder, other.reminder) == related and other.path != note.path:
            yield other


def duplicate(subject: Subject) -> str | None:
    for other in _others(subject, "same"):
        return f"{other.path} has this rule already: “{other.reminder}” Add to that entry instead."
    return None


def contradiction(subject: Subject) -> str | None:
    for other in _others(subject, "opposite"):
        return f"It opposes “{other.reminder}” Reword it, or retire that entry with `--replace {other.path}`."
    return None


def cover(subject: Subject) -> str | None:
    if subject.author != "extractor" or subject.note is None:
        return None
    for line in subject.added:
        retirement = RETIRED_FOOTER.match(line)
        if retirement and not subject.context.is_managed(Path(retirement[1].strip("`"))):
            return (
                f"{retirement[1]} is not a managed rule, and retires nothing. List its folder in `[coverage] managed`."
            )
    return None


RULES_FOR_ENTRIES: dict[str, Rule] = {
    "trust": trust,
    "reminder": reminder,
    "keywords": keywords,
    "safeguard": safeguard,
    "enforce": enforce,
    "team": team,
    "duplicate": duplicate,
    "contradiction": contradiction,
    "cover": cover,
}
