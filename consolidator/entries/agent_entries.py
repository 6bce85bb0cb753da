"""What an agent saves or rewords through a tool."""

from consolidator.entries.changes import Ruled, require_entry, scope_here
from consolidator.entries.drafts import Draft, Drafts, Said
from consolidator.errors import UserError
from consolidator.model import Note
from consolidator.store.store import Store

CREDIT = "an agent"


def typed_by_user(store: Store, quote: str) -> Said | None:
    words = quote.replace("’", " ").replace("'", " ").split()
    longest = max((word.strip('"“”「」….。') for word in words), key=len, default="")
    return Said.find(quote, store.ledger.prompts_holding(longest)) if longest else None


def save_for_agent(store: Store, draft: Draft, said: Said | None, cwd: str) -> Ruled:
    with store.landing("Save an agent's entry") as plan:
        return Drafts(store, plan.batch, scope_here(store, plan.batch, cwd), by_agent=True).save(draft, said)


def word_for_agent(store: Store, entry: Note, draft: Draft) -> Ruled:
    if entry.kind == "feedback" and entry.state != "proposed":
        raise UserError(f"{entry.path} is {entry.state}. Only the user rewords it, with `consolidator review --edit`.")
    require_entry(entry, "proposed")
    with store.landing(f"Word {entry.path.name}") as plan:
        return Drafts(store, plan.batch, entry.scope, by_agent=True).word(entry, draft)
