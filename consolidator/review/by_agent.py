"""What an agent may do to the proposals of its project by itself. None of it makes anything active."""

from consolidator.entries.changes import raise_if_refused, require_entry
from consolidator.entries.merging import merge_entries
from consolidator.entries.moves import Entries, rule_of
from consolidator.errors import UserError
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.stance import relation
from consolidator.model import Note
from consolidator.review.queue import entry_called
from consolidator.scopes import visible_from
from consolidator.store.store import Store


def entry_here(store: Store, name: str, cwd: str, *states: str) -> Note:
    entry = entry_called(store, name, cwd)
    require_entry(entry, *states)
    if entry.scope not in visible_from(store.projects().scopes_at(cwd)):
        raise UserError(f"{entry.path} belongs to another project.")
    return entry


def withdraw(store: Store, proposal: Note) -> None:
    """It leaves no record, so the rule is proposed again if the user gives it again."""
    with store.landing(f"Withdraw {proposal.path.name}") as plan:
        entries = Entries(store, plan.batch, "agent")
        _require_untouched(entries, proposal)
        raise_if_refused(entries.delete(proposal, None))


def merge(store: Store, proposal: Note, kept: Note) -> None:
    """An entry that is active, or that the user has changed, gains the quotes and keeps all of its wording."""
    if relation(rule_of(proposal), rule_of(kept)) == "opposite":
        raise UserError("The two oppose each other, so they are not one rule. Leave them to the user.")
    if loosens_a_safeguard(rule_of(proposal)) != loosens_a_safeguard(rule_of(kept)):
        raise UserError("One of the two loosens a safeguard and the other does not. Leave them to the user.")
    with store.landing(f"Merge {proposal.path.name} into {kept.path.name}") as plan:
        entries = Entries(store, plan.batch, "agent")
        _require_untouched(entries, proposal)
        add_words = kept.state == "proposed" and entries.is_untouched(kept)
        merge_entries(store, entries, kept, proposal, add_words=add_words)


def _require_untouched(entries: Entries, proposal: Note) -> None:
    if not entries.is_untouched(proposal):
        raise UserError(f"The user has written or changed {proposal.path}, so only they can remove it.")
