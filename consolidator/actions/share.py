"""Writes an entry into a checkout's team folder, and the team's rules into its `AGENTS.md`. The user commits both."""

import os
from dataclasses import dataclass
from pathlib import Path

from consolidator.checkout import git_directory, holds_many_projects, is_within
from consolidator.checkout.team_folder import (
    MOST_BYTES,
    MOST_FILES,
    TEAM_FOLDER,
    folder_problem,
    from_top,
    team_files,
    version_of,
)
from consolidator.enforcement.lines import stated_lines
from consolidator.entries.changes import ActionResult, raise_if_refused, require_entry
from consolidator.entries.moves import name_for
from consolidator.errors import UserError
from consolidator.files.text import read_text, replace_text
from consolidator.gate.team import clashes, dangers, has_personal_path, leaks, read_team_folder
from consolidator.model import Note, Refusal
from consolidator.notes.agents_block import AGENTS_FILE, block_lines, line_for, with_block
from consolidator.notes.entry import Wording
from consolidator.notes.markdown import unescape
from consolidator.notes.team import TeamRule, render_shared
from consolidator.recall.team import Rulings
from consolidator.redact import drop_blocks
from consolidator.scopes import visible_from
from consolidator.store.projects import project_at
from consolidator.store.store import Store
from consolidator.text.prose import digest

_SHORTEST_SESSION_ID = 8


def checkout_here(store: Store, cwd: str) -> str:
    here = project_at(cwd)
    is_a_home = holds_many_projects(here.root) or is_within(
        str(store.home.root), os.path.join(here.root, ".consolidator")
    )
    if not git_directory(here.folder) or is_a_home or is_within(here.root, str(store.home.root)):
        raise UserError(
            f"{cwd} is not in a project's git checkout. Run this in the repository that is to get the rule."
        )
    return here.root


def share(store: Store, entry: Note, why: str, cwd: str) -> ActionResult:
    """Sharing an entry again updates its file."""
    require_entry(entry, "active")
    checkout = checkout_here(store, cwd)
    if entry.scope not in visible_from(store.projects().scopes_at(cwd)):
        raise UserError(f"{entry.path} belongs to {store.projects().id_of(entry.scope)}. Share it in that checkout.")
    if problem := folder_problem(checkout):
        raise_if_refused([Refusal("path", problem, os.path.join(checkout, TEAM_FOLDER))])
    rules, origin = read_team_folder(checkout)[0], digest("shared", store.identity_of(entry))[:8]
    earlier = next((rule for rule in rules if rule.origin == origin), None)
    privacy = _Privacy(store, entry, checkout)
    wording = privacy.wording()
    path = earlier.path if earlier else _free_path(checkout, name_for(wording.reminder), origin)
    checks = privacy.shareable(stated_lines(entry.body), "check")
    why = from_top(why, checkout) or (unescape(earlier.why) if earlier else "")
    text = render_shared(path.stem, origin, wording, checks, why)
    rule = TeamRule(path, text, version_of(text.encode()), checks)
    raise_if_refused(dangers(rule) or leaks(rule) or privacy.refusals(rule) or _unreadable(rule, wording))
    raise_if_refused(clashes(rule, [other for other in rules if other is not earlier]))
    if earlier and earlier.text == text:
        return ActionResult("unchanged", path)
    replace_text(path, text)
    return ActionResult("updated" if earlier else "shared", path)


def _free_path(checkout: str, name: str, origin: str) -> Path:
    taken = {os.path.basename(file.path).lower() for file in team_files(checkout)}
    if len(taken) >= MOST_FILES:
        raise UserError(f"{TEAM_FOLDER} holds {MOST_FILES} files, and no more are read. Remove some first.")
    for stem in (name, f"{name}-{origin}"):
        if f"{stem}.md" not in taken:
            return Path(checkout, TEAM_FOLDER, f"{stem}.md")
    raise UserError(f"{TEAM_FOLDER}/{name}.md is in the way. `consolidator check --team` says what is wrong with it.")


def _unreadable(rule: TeamRule, wording: Wording) -> list[Refusal]:
    if rule.wording == wording and len(rule.text.encode()) <= MOST_BYTES:
        return []
    return [
        Refusal("format", "It would not read back as written. Shorten it, or reword it more plainly.", str(rule.path))
    ]


class _Privacy:
    """Keeps out of a shared file what belongs to this user and this machine."""

    def __init__(self, store: Store, entry: Note, checkout: str) -> None:
        self._entry = entry
        self._notices = store.notices
        self._checkout = checkout
        folders = [str(folder) for folder in (store.home.user, store.home.root) if len(folder.parts) > 2]
        sessions = [said.session for said in entry.evidence if len(said.session) >= _SHORTEST_SESSION_ID]
        self._private = [*folders, *sessions]

    def _is_personal(self, text: str) -> bool:
        return has_personal_path(text) or drop_blocks(text) != text or any(name in text for name in self._private)

    def shareable(self, items: list[str], what: str) -> list[str]:
        items = [from_top(item, self._checkout) for item in items]
        self._notices += [
            f"The {what} `{item}` is personal, and is left out." for item in filter(self._is_personal, items)
        ]
        return [item for item in dict.fromkeys(items) if item and not self._is_personal(item)]

    def wording(self) -> Wording:
        entry = self._entry
        keywords, triggers = self.shareable(entry.keywords, "keyword"), self.shareable(entry.triggers, "trigger")
        return Wording(from_top(entry.reminder, self._checkout), keywords, triggers, entry.when)

    def refusals(self, rule: TeamRule) -> list[Refusal]:
        message = "It names a folder or a session of yours. Reword it with `consolidator review --edit`."
        return [Refusal("personal", message, str(rule.path))] if self._is_personal(rule.text) else []


@dataclass(frozen=True)
class BlockChange:
    """What bringing the block of `AGENTS.md` up to date would do."""

    path: Path
    before: str
    after: str
    left_out: list[Path]
    """The rules that this user has not agreed to."""

    def write(self) -> None:
        if (read_text(self.path) or "") != self.before:
            raise UserError(f"{self.path} has changed meanwhile, and was left as it is. Try again.")
        replace_text(self.path, self.after)


def plan_block(store: Store, cwd: str) -> BlockChange:
    """Agents load that file unasked, so a teammate's rule goes in only once this user has accepted it."""
    checkout = checkout_here(store, cwd)
    path, rulings = agents_file(checkout), Rulings(store, store.projects().scopes_at(cwd), checkout)
    before = read_text(path) or ""
    known, rules = block_lines(before) or [], read_team_folder(checkout)[0]
    agreed = [rule for rule in rules if rulings.has_agreed(rule) or line_for(rule.wording.reminder) in known]
    lines = list(dict.fromkeys(line_for(rule.wording.reminder) for rule in agreed))
    return BlockChange(path, before, with_block(before, lines), [rule.path for rule in rules if rule not in agreed])


def agents_file(checkout: str) -> Path:
    """Many repositories make it a link to `CLAUDE.md`. A link to anywhere else is not followed."""
    path = Path(checkout, AGENTS_FILE)
    target, top = Path(os.path.realpath(path)), Path(os.path.realpath(checkout))
    is_inside = target.is_relative_to(top) and ".git" not in target.relative_to(top).parts
    if not is_inside or target.suffix.lower() != ".md" or (os.path.lexists(target) and not target.is_file()):
        raise UserError(f"{path} is not a Markdown file of this checkout, and is left alone.")
    return path
