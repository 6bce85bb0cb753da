"""What a session changed, and what it left on its to-do list."""

import re
from dataclasses import dataclass, field

from consolidator.extract.commands import subcommand
from consolidator.extract.facts import Commit, FileChange, PullRequest
from consolidator.extract.steps import OUTSIDE, Step
from consolidator.observations import ToolCall
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

_COMMIT_LINE = lazy(r"(?m)^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)$")
_PULL_REQUEST_URL = lazy(r"https://[\w.-]+/[\w./-]{1,200}/(?:pull|merge_requests)/\d+")
_SWITCHED = lazy(r"(?m)^Switched to (?:a new |and reset )?branch '([^'\n]{1,200})'")
_BOOKKEEPING = lazy(r"(?i)(?:wip|merge|fixup|squash)\b|\S{1,30}$")
_OPENS_A_REQUEST = (["gh", "pr", "create"], ["glab", "mr", "create"])
_MAX_KEPT = 500


@dataclass(slots=True)
class Changes:
    """Collects the files, commits and pull requests of a session."""

    files: dict[str, FileChange] = field(default_factory=dict)
    commits: list[Commit] = field(default_factory=list)
    pull_requests: dict[str, PullRequest] = field(default_factory=dict)
    branch: str = ""
    """The branch that the session last switched to, if it did."""
    first_commit: str = ""
    """Its subject. Like `main_commit`, it names the work even if the commit was not seen to succeed."""
    is_handed_in: bool = False
    """The last thing done was a commit, a push or a pull request that succeeded, or a look at its result."""
    _since_commit: dict[str, None] = field(default_factory=dict)
    _edits_since_commit: int = 0
    _largest_commit: tuple[int, str] = (0, "")

    def see(self, step: Step) -> None:
        for edit in step.edits:
            if change := self.files.get(edit.path):
                change.edits += 1
                if "delete" in (edit.action, change.action):
                    change.action = edit.action
            elif len(self.files) < _MAX_KEPT:
                self.files[edit.path] = FileChange(edit.path, edit.action)
            if edit.path in self.files and not edit.path.startswith(OUTSIDE):
                self._since_commit[edit.path] = None
                self._edits_since_commit += 1
        tool = step.observation.tool
        if tool is None:
            return
        self.is_handed_in = tool.status == "done" and _hands_in(step, self.is_handed_in)
        for _, words in step.commands:
            if words[:1] == ["git"] and subcommand(words) == "commit":
                self._commit(words, tool)
            elif words[:1] == ["git"] and (switched := _SWITCHED.findall(tool.output)):
                self.branch = switched[-1]
            elif words[:3] in _OPENS_A_REQUEST:
                self.see_pull_request(tool.output, _option(words, "--title", "-t"))

    def _commit(self, words: list[str], tool: ToolCall) -> None:
        made = [Commit(sha[:7], shorten(subject, 100)) for sha, subject in _COMMIT_LINE.findall(tool.output)]
        subject = _option(words, "-m", "-am", "-qm", "--message").strip().partition("\n")[0]
        if not made and subject and tool.exit_code == 0 and "nothing to commit" not in tool.output:
            made = [Commit("", shorten(subject, 100))]
        self._see_subject(made[0].subject if made else subject)
        if made:
            self._since_commit.clear()
            if "--amend" in words and self.commits and made[0] not in self.commits:
                self.commits.pop()
            self.commits += [commit for commit in made if commit not in self.commits]
            del self.commits[:-_MAX_KEPT]

    def _see_subject(self, subject: str) -> None:
        if not subject or "$(" in subject or _BOOKKEEPING.match(subject):
            return
        self.first_commit = self.first_commit or subject
        if self._edits_since_commit > self._largest_commit[0]:
            self._largest_commit = self._edits_since_commit, subject
        self._edits_since_commit = 0

    def see_pull_request(self, text: str, title: str = "") -> None:
        if url := _PULL_REQUEST_URL.search(text):
            known = self.pull_requests.setdefault(url[0], PullRequest(url[0]))
            known.title = known.title or shorten(title, 100)

    @property
    def main_commit(self) -> str:
        """The subject of the commit that holds a good part of the session's edits, if one does."""
        edits, subject = self._largest_commit
        return subject if edits * 3 >= sum(file.edits for file in self.files.values()) else ""

    @property
    def uncommitted(self) -> list[str]:
        """Files edited after the last commit. A session that never commits leaves that to its user."""
        return list(self._since_commit) if self.commits else []


def _hands_in(step: Step, was_handed_in: bool) -> bool:
    actions = {subcommand(words) for _, words in step.commands if words[:1] == ["git"]}
    if actions & {"commit", "push"} or any(words[:3] in _OPENS_A_REQUEST for _, words in step.commands):
        return True
    return was_handed_in and bool(actions) and actions <= {"status", "log", "show"}


def _option(words: list[str], *names: str) -> str:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        name, equals, value = word.partition("=")
        if name in names:
            return value if equals else following
    return ""


@dataclass(slots=True)
class Todos:
    """Follows the agent's own task list, in any client's form."""

    _open: dict[str, str] = field(default_factory=dict)
    _created: int = 0

    def see(self, tool: ToolCall) -> None:
        name, given = tool.name.lower(), tool.input
        if tool.status != "done":
            return
        if name in ("todowrite", "update_plan", "write_todos"):
            listed = given.get("todos") or given.get("plan")
            if not isinstance(listed, list):
                listed = []
            self._open = {
                str(index): str(item.get("content") or item.get("step") or item.get("description") or "")
                for index, item in enumerate(listed)
                if isinstance(item, dict) and item.get("status") in ("pending", "in_progress")
            }
        elif name == "taskcreate" and len(self._open) < _MAX_KEPT:
            self._created += 1
            number = re.search(r"#(\w+)", tool.output)
            self._open[number[1] if number else str(self._created)] = str(given.get("subject") or "")
        elif name == "taskupdate" and given.get("status") in ("completed", "deleted"):
            self._open.pop(str(given.get("taskId")), None)

    def result(self) -> list[str]:
        return [shorten(text, 120) for text in self._open.values() if text]
