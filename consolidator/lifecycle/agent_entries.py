"""What an agent saves or rewords through a tool."""

from consolidator.errors import UserError
from consolidator.extract.grounding import find_quote
from consolidator.lifecycle.drafts import Draft, Drafts, Said
from consolidator.lifecycle.rulings import Ruled, require_entry, scope_here
from consolidator.model import Evidence, Note
from consolidator.notes.markdown import one_line
from consolidator.store.store import Store

CREDIT = "an agent"


def typed_by_user(store: Store, quote: str) -> Said | None:
    """The latest prompt that holds the quote; one that a person typed comes before a headless one."""
    words = quote.replace("’", " ").replace("'", " ").split()
    longest = max((word.strip('"“”「」….。') for word in words), key=len, default="")
    for prompt in store.ledger.prompts_holding(longest) if longest else []:
        if found := find_quote(quote, prompt.text):
            return Said(Evidence(one_line(found), prompt.session, prompt.time[:10]), prompt.text, prompt.origin)
    return None


def save_for_agent(store: Store, draft: Draft, said: Said | None, cwd: str) -> Ruled:
    with store.landing("Save an agent's entry") as plan:
        return Drafts(store, plan.batch, scope_here(store, plan.batch, cwd), by_agent=True).save(draft, said)


def word_for_agent(store: Store, entry: Note, draft: Draft) -> Ruled:
    if entry.kind == "feedback" and entry.state != "proposed":
        raise UserError(f"{entry.path} is {entry.state}. Only the user rewords it, with `consolidator review --edit`.")
    require_entry(entry, "proposed")
    with store.landing(f"Word {entry.path.name}") as plan:
        return Drafts(store, plan.batch, entry.scope, by_agent=True).word(entry, draft)
