"""The tools. Each call opens the store afresh, so it sees what other agents and runs have landed."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from consolidator.actions.decide import DraftedChoice, decide_for_agent
from consolidator.actions.remember import tidy, wording_from
from consolidator.app.opening import App
from consolidator.app.run import Options, consolidate
from consolidator.entries.drafts import Draft, save_for_agent, word_for_agent
from consolidator.entries.grounds import AGENT_CREDIT
from consolidator.entries.quotes import typed_by_user
from consolidator.errors import UserError
from consolidator.install.routing import install_routing
from consolidator.mcp import answers
from consolidator.model import Note
from consolidator.moments.table import general_moments
from consolidator.recall.brief import brief
from consolidator.recall.spooled import spooled_sessions
from consolidator.review.consent import Consent
from consolidator.review.queue import entry_called, review_queue
from consolidator.scopes import visible_from
from consolidator.search.around import passage_around
from consolidator.search.by_name import note_called
from consolidator.search.ranking import search
from consolidator.store.projects import project_at
from consolidator.store.store import Store

_MOST_RESULTS = 15
_MOST_PROPOSALS = 8

Reminder = Annotated[str, Field(description="One instruction that stands alone, at most 150 characters.")]
Keywords = Annotated[list[str] | str, Field(description="Words that a prompt would hold when the rule is needed.")]
When = Annotated[
    list[str] | str,
    Field(
        description=f"When it is needed, if its words do not say so. One or more of: {', '.join(general_moments())}."
    ),
]
Triggers = Annotated[list[str] | str, Field(description="Commands or path globs before which it is shown.")]


class Tools:
    """Each public method is a tool, and its docstring is the description that the agent reads."""

    def __init__(self, app: App, cwd: str, consent: Consent) -> None:
        self._app = app
        self.cwd = cwd
        self._consent = consent

    def memory_search(self, query: str, limit: int = 5, all_projects: bool = False) -> str:
        """Find the user's rules, past decisions, fixes for errors and sessions, in English or Japanese. By default it
        searches this project and the rules for all projects."""
        with self._app.open("read") as store:
            limit = max(1, min(limit, _MOST_RESULTS))
            results = search(store, query, None if all_projects else store.projects().scopes_at(self.cwd), limit)
            results = [result for result in results if _is_inside(store, result.note)]
            if results:
                return answers.found(results, store.projects())
            if not all_projects and search(store, query, None, 1):
                return "Nothing found. Other projects have matches: set all_projects."
        return "Nothing found."

    def memory_read(self, path: str, offset: int = 0, around: str = "") -> str:
        """Read one note, by a path that another tool gave. A long note says at which offset it goes on. With
        `around`, read a session's conversation around that text instead."""
        with self._app.open("read") as store:
            note = note_called(store, path, self.cwd)
            if around and _is_inside(store, note):
                return answers.conversation(passage_around(store, note, around, max(0, offset) + 1))
        if not _is_inside(store, note):
            raise UserError(f"{note.path} is a link to a file outside the memory folders, and is not read.")
        return answers.page(note, store.text_of(note), max(0, offset))

    def memory_handoff(self) -> str:
        """Where the last session in this project stopped, in any agent: what it changed and left open, with the
        standing rules, decisions and commands that work."""
        here = project_at(self.cwd)
        with self._app.open("peek") as store:
            # The spool is read first: what a run takes from it meanwhile is then in the store.
            spooled = spooled_sessions(store.home, store.config, here.folder, here.url)
        with self._app.open("read") as store:
            scopes = store.projects().scopes_at(self.cwd)
            lines, _ = brief(store, scopes[0] if scopes else None, None, "", spooled, here.root)
        return answers.recalled(lines) or "Nothing is known about this project yet."

    def memory_remember(
        self,
        reminder: Reminder,
        keywords: Keywords,
        quote: Annotated[str, Field(description="The user's own words, copied exactly from their message.")] = "",
        why: Annotated[str, Field(description="What happened, in a sentence, with no relative date.")] = "",
        triggers: Triggers = "",
        scope: Annotated[Literal["project", "user"], Field(description="`user` holds in every project.")] = "project",
        when: When = "",
    ) -> str:
        """Save a correction or preference that should hold in later sessions. It becomes active only if `quote` is
        something that the user really typed; otherwise it waits for their review. A refusal says what to mend."""
        wording = wording_from(reminder, _joined(keywords), _joined(triggers), _joined(when))
        draft = Draft(wording, AGENT_CREDIT, scope == "user", why=tidy(why))
        if quote.strip():  # it is most likely still in the spool
            consolidate(self._app, Options([self._app.home.spool], embed=False))
        with self._app.open("write") as store:
            said = typed_by_user(store, tidy(quote))
            ruled = save_for_agent(store, draft, said, self.cwd)
            return answers.saved(ruled, store.index.at(ruled.path), quote, said)

    def memory_decide(
        self,
        title: Annotated[str, Field(description="Names the choice and its subject, in at most 80 characters.")],
        quote: Annotated[str, Field(description="The user's words that settled it, copied exactly. It may be `yes`.")],
        reason: Annotated[str, Field(description="Why, copied from the user's message or from your last one.")] = "",
        alternatives: Annotated[list[str] | str, Field(description="What was on the table and not taken.")] = "",
    ) -> str:
        """Record a choice of library, design or scope that the user has settled, so that a later session can find out
        why. Your own plans are no decisions."""
        others = [alternatives] if isinstance(alternatives, str) else alternatives
        consolidate(self._app, Options([self._app.home.spool], embed=False))  # the quote is most likely still there
        with self._app.open("write") as store:
            path, saved = decide_for_agent(store, DraftedChoice(title, AGENT_CREDIT, reason, others), quote, self.cwd)
        if reason.strip() and not (saved.reason or saved.agent_reason):
            return f"Saved {path}, without the reason: neither the user nor you had said it in those words."
        return f"Saved {path}."

    def memory_review(
        self,
        id: Annotated[str, Field(description="The proposal to reword. Leave it out to list them.")] = "",
        reminder: Reminder = "",
        keywords: Keywords = "",
        triggers: Triggers = "",
        when: When = "",
    ) -> str:
        """List the proposed rules with the user's words, or give one a proper reminder and keywords. It stays a
        proposal: the user accepts it with `consolidator review`, or through memory_accept."""
        if not id and (reminder or keywords or triggers or when):
            raise UserError("Say which proposal to reword, with `id`. Call memory_review alone to list them.")
        with self._app.open("write" if id else "read") as store:
            if not id:
                items = [item for item in review_queue(store) if item.type == "proposal"]
                scopes = visible_from(store.projects().scopes_at(self.cwd))
                here = [item for item in items if item.entry.scope in scopes]
                listed = sorted(here, key=lambda item: bool(item.entry.reminder))[:_MOST_PROPOSALS]
                self._consent.note_listed(store, listed)
                return answers.proposals(listed, len(items))
            entry = entry_called(store, id, self.cwd)
            wording = wording_from(
                reminder or entry.reminder,
                _joined(keywords or entry.keywords),
                _joined(triggers or entry.triggers),
                _joined(when),
            )
            ruled = word_for_agent(store, entry, Draft(wording, AGENT_CREDIT))
        return f"Reworded {ruled.path}. It waits for the user in `consolidator review`."

    def memory_consolidate(self) -> str:
        """Bring new sessions into the memory now, so that search finds them. It calls no model."""
        return answers.consolidated(consolidate(self._app, Options()))

    def memory_install_self_routing(
        self, client: Annotated[str, Field(description="Such as claude-code or codex. Empty: all found.")] = ""
    ) -> str:
        """Add a short marked snippet to the client's instruction file, and a skill, that say when to use these tools.
        Call it only when the user asks for it."""
        with self._app.open("peek") as store:
            return "\n".join(install_routing(store.home, client, Path(self.cwd)))


def _is_inside(store: Store, note: Note) -> bool:
    folder = store.folder_of(note.path)
    return folder is not None and note.path.resolve().is_relative_to(folder.path.resolve())


def _joined(words: list[str] | str) -> str:
    return words if isinstance(words, str) else ", ".join(words)
