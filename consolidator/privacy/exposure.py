"""Finds where a command, or its output, may hold the content of an ignored path."""

import posixpath
from itertools import pairwise

from consolidator.lightweight import re
from consolidator.privacy.ignore import DROPPED, LONGEST_PATH, IgnoredPaths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidator.tool_calls.shell import Command

_NAME_ONLY = {"ls", "touch", "mkdir", "rm", "chmod", "test", "[", "stat", "cd"}
_NAME_ONLY_PAIRS = {("git", "add"), ("git", "commit"), ("git", "rm"), ("git", "check-ignore"), ("gh", "pr")}
_PRINT_FILES = {"cat", "head", "tail", "less", "more", "bat", "nl", "sed", "awk", "strings", "xxd", "base64", "for"}
_MAY_WRITE = {"sed", "perl", "tee", "awk", "python", "python3", "node", "ruby", "apply_patch"}
_PRINTS_VARIABLES = r"\$|\b(?:env|printenv|set -x|export -p|declare|config|inspect)\b(?<![.-]env)"
_STRING_LITERAL = r"""["']([^\s"']{1,300})["']|^\*\*\* \w+ File: (.+)"""
_SED_SCRIPTS = ("s/", "s|", "s#", "s,")
_MAX_NESTING = 3
_MOST_WORDS = 60

_MATCH_PREFIX = r"(?m)^([^\s:]{1,300}?)(?::|-\d+-)"
_FILE_HEADING = (
    r"""(?m)^(?:==> (.+) <==|diff --git .* "?[a-z]/(.+?)"?|(?:\+\+\+|---) "?(?:[a-z]/)?([^\t\n"]+)"?(?:\t.*)?)$"""
)


class Exposure:
    """Checks the paths, commands and output of one tool call, made in `cwd`, against the ignored paths."""

    def __init__(self, ignored: IgnoredPaths, cwd: str, root: str) -> None:
        self._ignored = ignored
        self._cwd = cwd
        self._root = root

    def covers(self, path: str) -> bool:
        return self._ignored.covers(path, self._cwd, self._root)

    def _may_be_in(self, text: str) -> bool:
        return self._ignored.may_be_in(text, self._cwd, self._root)

    def _names_a_link(self, line: str) -> bool:
        """Whether a word of the line leads to an ignored path under a harmless name."""
        words, cwd = [word.strip("\"';<>()") for word in line.split(None, _MOST_WORDS)[:_MOST_WORDS]], self._cwd
        for before, word in pairwise(words):
            if self._ignored.is_reached_by_link(word, cwd, self._root):
                return True
            if before == "cd":
                cwd = posixpath.join(cwd, word)[-LONGEST_PATH:]
        return False

    def in_command(self, line: str, depth: int = 0) -> tuple[str, bool]:
        """An ignored path that a command line may print or write, and whether the line itself may hold its content."""
        if "*" not in line and not self._may_be_in(line) and not self._names_a_link(line):
            return "", False
        from consolidator.tool_calls.shell import split_commands

        found, here = "", self
        quiet = not re.search(_PRINTS_VARIABLES, line)
        for command in split_commands(line):
            words = command.words
            if words[:1] == ["cd"] and len(words) > 1:
                here = Exposure(self._ignored, posixpath.join(here._cwd, words[1])[-LONGEST_PATH:], self._root)
            for path in command.writes:
                if here.covers(path):
                    return path, True
            if depth < _MAX_NESTING:
                for inner in inner_lines(words):
                    path, holds_content = here.in_command(inner, depth + 1)
                    if holds_content:
                        return path, True
                    found = path or found
            if path := here._named_by(command, quiet):
                if _MAY_WRITE.intersection(map(posixpath.basename, words[:6])):
                    return path, True
                found = path
        return found, False

    def _named_by(self, command: "Command", quiet: bool) -> str:
        """An ignored path that the command may open. A `quiet` line prints no variable, so it may load an env file."""
        words = command.words
        program = posixpath.basename(words[0]) if words else ""
        if (program in _NAME_ONLY or tuple(words[:2]) in _NAME_ONLY_PAIRS) and command.then != "|":
            return ""
        if quiet and program in ("source", "."):
            return ""
        paths = [*command.reads]
        for before, word in zip(["", *words], words, strict=False):
            only_loads = quiet and "--env-file" in (before, word.partition("=")[0])
            if not word.startswith(_SED_SCRIPTS) and not only_loads:
                paths += [word, word.rpartition("=")[2].rpartition(":")[2].rpartition("@")[2]]
        # A here-document that `cat` writes to a file is that file's content, not a script that opens others.
        script = "\n".join([*words, "" if program in ("cat", "tee") else command.heredoc])
        paths += [quoted or patched for quoted, patched in re.findall(_STRING_LITERAL, script, re.MULTILINE)]
        paths = [path for path in dict.fromkeys(paths) if path and "\n" not in path]
        may_name_one = self._may_be_in("\n".join(paths))
        for path in paths:
            is_named = may_name_one and self._may_be_in(path) and self.covers(path)
            if is_named or self._ignored.is_reached_by_link(path, self._cwd, self._root):
                return path
        if _PRINT_FILES.intersection(words[:2]):
            for word in words[1:]:
                if "*" in word and self._ignored.glob_may_reach(word, self._cwd, self._root):
                    return word
        return ""

    def without_sections(self, output: str, bare_headings: bool = False) -> str:
        """Drops the parts that a diff, `head` or `rg --heading` printed under the name of an ignored file."""
        if bare_headings:
            return "\n\n".join(
                DROPPED if self.covers(part.partition("\n")[0]) else part for part in output.split("\n\n")
            )
        if "+++ " not in output and "==> " not in output and "diff --git" not in output:
            return output
        kept, position, hiding = [], 0, False
        for heading in re.finditer(_FILE_HEADING, output):
            is_ignored = self.covers(heading[heading.lastindex or 0])
            # Inside an ignored file, a line that merely looks like a heading must not end the hiding.
            if hiding and (is_ignored or heading[3]):
                continue
            kept.append(f"\n{DROPPED}\n" if hiding else output[position : heading.start()])
            position, hiding = heading.start(), is_ignored
        return "".join(kept) + (f"\n{DROPPED}\n" if hiding else output[position:])

    def without_matches(self, lines: str) -> str:
        """Drops what a recursive search found in ignored files, and the lines around it."""
        if (":" not in lines and "-" not in lines) or not self._may_be_in(lines):
            return lines
        hidden = tuple(filter(self.covers, set(re.findall(_MATCH_PREFIX, lines))))
        if not hidden:
            return lines
        return "\n".join(DROPPED if line.startswith(hidden) else line for line in lines.split("\n"))


def inner_lines(words: list[str]) -> list[str]:
    """The command lines inside a command: `sh -c "..."`, `ssh host "..."` and `$(...)`."""
    lines = [word for before, word in pairwise(words) if before in ("-c", "-lc") and " " in word]
    if len(words) > 1 and words[0] in ("ssh", "eval"):
        lines.append(words[-1])
    return lines + [inner for word in words if "$(" in word for inner in re.findall(r"\$\(([^()]*)", word)]
