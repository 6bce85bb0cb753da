"""The tools by which an agent tidies the proposals, and accepts one for the user."""

from collections.abc import Callable
from typing import Annotated

from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.resolve import Elicit, Resolve
from pydantic import BaseModel, Field

from consolidator.app.opening import App
from consolidator.app.run import Options, consolidate
from consolidator.entries import changes
from consolidator.errors import UserError
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.mcp.errors import Guard
from consolidator.model import Note
from consolidator.notes.entry import Wording
from consolidator.redact import redact
from consolidator.review import by_agent
from consolidator.review.consent import Consent, version_of
from consolidator.review.describing import moment_of
from consolidator.scopes import is_shared
from consolidator.text.unicode import printable

ProposalId = Annotated[str, Field(description="The id of a proposal that memory_review listed.")]


class Confirmation(BaseModel):
    """A field that must be set, since a client may accept an empty form without showing it."""

    accept: bool = Field(False, title="Make this rule active")


class Reviewing:
    """Each `memory_` method is a tool, and its docstring is the description that the agent reads."""

    def __init__(self, app: App, cwd: str, consent: Consent) -> None:
        self._app = app
        self.cwd = cwd
        self._consent = consent

    def memory_merge(
        self, id: ProposalId, into: Annotated[str, Field(description="A proposal's id, or an active rule's path.")]
    ) -> str:
        """Merge a proposal into another entry that is the same rule. That one keeps its reminder and its state, and
        gains the user's quotes."""
        with self._app.open("write") as store:
            kept = by_agent.entry_here(store, into, self.cwd, "proposed", "active")
            by_agent.merge(store, by_agent.entry_here(store, id, self.cwd, "proposed"), kept)
        return f"Merged into {kept.path}, which stays {kept.state}."

    def memory_withdraw(self, id: ProposalId) -> str:
        """Remove a proposal that is no standing rule. It is proposed again if the user says it again."""
        with self._app.open("write") as store:
            proposal = by_agent.entry_here(store, id, self.cwd, "proposed")
            by_agent.withdraw(store, proposal)
        return f"Withdrew {proposal.path}."

    def accepting_tool(self, guard: Guard) -> Callable[..., str]:
        """`memory_accept`. The SDK fills the parameters marked `Resolve`, which the agent can neither see nor set."""

        @guard
        def proposal_called(id: str) -> Note:
            with self._app.open("read") as store:
                proposal = by_agent.entry_here(store, id, self.cwd, "proposed")
            if not proposal.reminder:
                raise UserError("It has no reminder yet. Word it with memory_review first.")
            return proposal

        def ask_user(
            proposal: Annotated[Note, Resolve(proposal_called)], context: Context
        ) -> Elicit[Confirmation] | None:
            return Elicit(_question(proposal), Confirmation) if _shows_forms(context) else None

        def memory_accept(
            id: ProposalId,
            proposal: Annotated[Note, Resolve(proposal_called)],
            answer: Annotated[ElicitationResult[Confirmation], Resolve(ask_user)],
            context: Context,
            quote: Annotated[str, Field(description="The user's yes, copied exactly from their last message.")] = "",
        ) -> str:
            """Make a proposal active, only on the user's yes. Show them the proposal and ask first. The client asks
            them to confirm, or else `quote` is checked against what they typed."""
            if not _shows_forms(context):
                return self._accept(proposal, quote)
            if isinstance(answer, AcceptedElicitation) and answer.data.accept:
                return self._accept(proposal, None)
            return "The user did not confirm, so it stays a proposal. They can accept it with `consolidator review`."

        return memory_accept

    def _accept(self, shown: Note, quote: str | None) -> str:
        """With no `quote`, the user has confirmed in the client's own form."""
        if quote:  # it is most likely still in the spool
            consolidate(self._app, Options([self._app.home.spool], embed=False))
        with self._app.open("write") as store:
            proposal = store.index.at(shown.path)
            if proposal is None or version_of(proposal) != version_of(shown):
                raise UserError("The proposal has changed meanwhile. List the proposals again with memory_review.")
            prompt = None if quote is None else self._consent.verify(store, proposal, quote)
            result = changes.amend(store, proposal, True, Wording(), None, [], self.cwd)
            if prompt:
                self._consent.note_used(prompt)
        lead = "Added to the active rule" if result.action == "merged" else "Accepted, and now active"
        return f"{lead}: {result.path}"


def _shows_forms(context: Context) -> bool:
    """A client that names no mode of elicitation has forms."""
    elicitation = context.client_capabilities.elicitation if context.client_capabilities else None
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def _question(proposal: Note) -> str:
    where = "all projects" if is_shared(proposal.scope) else "this project"
    lines = [f"Keep this as a standing rule for {where}?", f"“{proposal.reminder}”"]
    if moment := moment_of(proposal):
        lines.append(f"Agents are shown it {moment}.")
    if loosens_a_safeguard(proposal.reminder):
        lines.append("It loosens a safeguard.")
    return redact(printable("\n".join(lines)))
