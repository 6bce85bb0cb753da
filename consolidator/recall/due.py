"""Chooses the reminders for a tool call: by the moments that it is or leads to, by triggers, and by its subject."""

import os

from consolidator.moments import table
from consolidator.moments.actions import moments_after_command, moments_of_command, moments_of_path, moments_of_tool
from consolidator.moments.tokens import PATH_TOKEN, follows_subject, moment_token, program_token, shared_words
from consolidator.text.globs import matches_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from consolidator.recall.reminders import Criteria

_SCRATCH_FOLDERS = ("/dev/", "/tmp/", "/private/tmp/", "/var/folders/")
_TEXT_READ = 1000


class Action:
    """What one tool call is about to do."""

    def __init__(self, tool: str, arguments: "dict[str, Any]", cwd: str = "", checkout: str = "") -> None:
        from consolidator.tool_calls.writes import tool_writes, writes_of

        self.commands: list[list[str]] = []
        writes = tool_writes(tool, arguments)
        if tool == "Bash":
            from consolidator.tool_calls.runs import runs_in

            runs = runs_in(str(arguments.get("command") or ""))
            self.commands = [form for run in runs for form in run.forms]
            writes = [write for run in runs for write in writes_of(run)]
        self.paths = [os.path.normpath(os.path.join(cwd, write.path)) for write in writes]
        edited = [path for path, write in zip(self.paths, writes, strict=True) if write.action != "delete"]
        self._edited = [path for path in (_from(checkout or cwd, path) for path in edited) if path]
        self._added = "\n".join(new for write in writes for _, new, _ in write.edits)[:_TEXT_READ]
        self._subject: list[str] | None = None

        self.now = {"command"} if self.commands else set()
        """The moments that it is."""
        self.next: set[str] = set()
        """The moments that it comes a step before."""
        if not (self.commands or writes):
            self.now |= moments_of_tool(tool)
        for words in self.commands[:50]:
            self.now |= moments_of_command(words)
            self.next |= moments_after_command(words)
        for path in self._edited[:50]:
            self.now |= moments_of_path(path)
        self.next = table.with_including(self.next) | table.following(self.now)

    def tokens(self) -> list[str]:
        """What to look up in the index."""
        tokens = {*map(moment_token, self.now | self.next), *(program_token(words[0]) for words in self.commands)}
        if self.paths:
            tokens.add(PATH_TOKEN)
        if self._edited:
            from consolidator.language.keywords import keys_in

            tokens |= keys_in(self._words())
        return sorted(tokens)

    def _words(self) -> list[str]:
        """The stems of the edited paths, a break, and those of the added text."""
        if self._subject is None:
            from consolidator.language.keywords import words_of

            self._subject = [*words_of(" ".join(self._edited[:10])), "\n", *words_of(self._added)]
        return self._subject

    def cause(self, criteria: "Criteria") -> str:
        """Why the entry is due: `trigger`, `subject`, one of its moments, or nothing."""
        if self._is_triggered(criteria["triggers"]):
            return "trigger"
        moments = criteria.get("moments", [])
        due = [moment for moment in moments if moment in self.now or moment in self.next]
        due += [moment for moment in criteria.get("early", ()) if moment in self.next]
        if due:
            return str(min(due, key=lambda moment: moment in table.ONCE_A_SESSION))
        return "subject" if self._edited and follows_subject(moments) and self._is_about(criteria["phrases"]) else ""

    def _is_triggered(self, triggers: list[str]) -> bool:
        """A command matches with the trigger's program and all its other words; a path matches at any depth."""
        for trigger in triggers:
            program, *arguments = trigger.split()
            if any(_runs(command, program, arguments) for command in self.commands):
                return True
            glob = "*/" + trigger.replace("**/", "").removeprefix("./").lstrip("/")
            if trigger.endswith("/"):
                glob += "*"
            if not arguments and any(_matches(f"/{path}", glob) for path in self.paths):
                return True
        return False

    def _is_about(self, phrases: list[list[str]]) -> bool:
        """Code holds many words by chance, so it takes two keywords, or in a path the word that several share."""
        from consolidator.language.stems import is_unspaced

        in_paths, _, added = f" {' '.join(self._words())} ".partition("\n")
        held = 0
        for phrase in phrases:
            wanted = " ".join(phrase)
            wanted = wanted if is_unspaced(wanted) else f" {wanted} "
            held += wanted in in_paths or wanted in added
        return held >= min(2, len(phrases) or 1) or any(f" {word} " in in_paths for word in shared_words(phrases))


def rank(cause: str, criteria: "Criteria") -> tuple[bool, bool, int]:
    """What is meant for this very call sorts first, then what the user has had to say most often."""
    return cause != "trigger", cause in table.ONCE_A_SESSION, -criteria.get("given", 1)


def _from(checkout: str, path: str) -> str:
    """Nothing for a scratch file outside the checkout."""
    if checkout and path.startswith(checkout.rstrip(os.sep) + os.sep):
        return path[len(checkout) :]
    return "" if path.startswith(_SCRATCH_FOLDERS) else path


def _runs(command: list[str], program: str, arguments: list[str]) -> bool:
    if command[0] != program:
        return False
    return all(any(_matches(word, wanted) for word in command[1:]) for wanted in arguments)


def _matches(text: str, glob: str) -> bool:
    if "?" not in glob and "[" not in glob:
        return matches_glob(text, glob)
    from fnmatch import fnmatchcase

    return fnmatchcase(text, glob)
