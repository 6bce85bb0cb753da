"""Decides which paths' content is never stored. Matching needs no more than `re`, so hooks can do it too."""

import posixpath
import re
from collections.abc import Iterable
from functools import lru_cache

from consolidator.capture.patches import split_patch
from consolidator.capture.shell import Command, split_commands
from consolidator.errors import UserError

DROPPED = "[content of an ignored path]"

DEFAULT_IGNORE_PATHS = (
    # Environment and key files
    ".env*", "*.env", "!process.env", "!import.meta.env", ".dev.vars",
    "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
    # Credential files and folders
    ".ssh/", ".aws/", ".gnupg/", ".azure/", ".kube/", ".secrets/", "**/.config/gcloud/", "**/.config/gh/",
    "**/.docker/config.json", "**/.codex/auth.json", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials",
    "credentials.json", ".credentials.json",
    # Memory, which would otherwise be learned again from itself
    "**/memory/**/*.md", "**/.claude/**/memory/", "**/.claude/agent-memory/", "**/.codex/memories/",
    ".consolidator/", "MEMORY.md", "OLD-MEMORY.md",
)  # fmt: skip

_PATH_LIKE = r"[^\s\"'`=:,;()<>|&{}@]+"
_NAME_ONLY = {"ls", "touch", "mkdir", "rm", "chmod", "test", "[", "stat", "cd"}
_NAME_ONLY_PAIRS = {("git", "add"), ("git", "commit"), ("git", "rm"), ("git", "check-ignore"), ("gh", "pr")}
_CARRY_CONTENT = {"sed", "perl", "tee", "awk", "python", "python3", "node", "ruby", "apply_patch"}
_GREP_PREFIX = r"(?m)^([^\s:]{1,300}?)(?::|-\d+-)"

Rule = tuple[str, bool, str]
"""A regular expression, whether a match is ignored, and text that every match contains."""


def compile_rules(patterns: Iterable[str], user_home: str) -> list[Rule]:
    from pathspec import GitIgnoreSpec

    rules = []
    for pattern in patterns:
        line = re.sub(r"^(!?)~(?=/)", lambda match: match[1] + user_home, pattern)
        try:
            compiled = GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            raise UserError(f"`ignore_paths`: {pattern!r} is not a valid gitignore pattern") from None
        literal = max(re.split(r"\[.*\]|[*?/\\!]", line.strip()), key=len).lower()
        rules += [(p.regex.pattern, p.include, literal) for p in compiled if p.regex and p.include is not None]
    return rules


class IgnoredPaths:
    def __init__(self, rules: list[Rule], folders: Iterable[str], user_home: str) -> None:
        """`folders` are ignored whole: the store and the adopted memory folders."""
        self._rules = rules
        self._folders = tuple(folder.replace("\\", "/").rstrip("/") + "/" for folder in folders)
        self._home = user_home
        names = (posixpath.basename(folder[:-1]).lower() for folder in self._folders)
        self._hints = {literal for _, ignores, literal in rules if ignores}.union(names)
        self.covers = lru_cache(maxsize=4096)(self._covers)

    def _covers(self, path: str, cwd: str, root: str) -> bool:
        """`root` is the checkout, to which anchored patterns are relative."""
        path = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: self._home, path.replace("\\", "/"))
        if path[1:3] != ":/":
            path = posixpath.join(cwd.replace("\\", "/"), path)
        path = posixpath.normpath(path) + "/"
        if path.startswith(self._folders):
            return True
        lowered, ignored = path.lower(), False
        inside = path.removeprefix(root.replace("\\", "/").rstrip("/") + "/")
        for pattern, ignores, literal in self._rules:
            if literal in lowered:
                # A pattern that names a folder needs the final slash; one that ends in a name does not.
                forms = (inside, inside[:-1], path[1:], path[1:-1])
                ignored = ignores if any(re.search(pattern, form, re.IGNORECASE) for form in forms) else ignored
        return ignored

    def _may_cover(self, text: str) -> bool:
        lowered = text.lower()
        return any(map(lowered.__contains__, self._hints))

    def touched_by(self, line: str, cwd: str, root: str) -> tuple[str, bool]:
        """An ignored path that a command line may print or write, and whether the line itself may hold its content."""
        if "*" not in line and not self._may_cover(f"{line} {cwd}"):
            return "", False
        found = ""
        for command in split_commands(line):
            if command.words[:1] == ["cd"] and len(command.words) > 1:
                cwd = posixpath.join(cwd, command.words[1])
            for path in command.writes:
                if self.covers(path, cwd, root):
                    return path, True
            for path in self._paths_in(command):
                if self._may_cover(f"{path} {cwd}") and self.covers(path, cwd, root):
                    if command.words and posixpath.basename(command.words[0]) in _CARRY_CONTENT:
                        return path, True
                    found = path
        return found, False

    @staticmethod
    def _paths_in(command: Command) -> list[str]:
        words = command.words
        names_only = (words and words[0] in _NAME_ONLY) or tuple(words[:2]) in _NAME_ONLY_PAIRS
        if names_only and not any("$(" in word for word in words):
            return []
        # A here-document that is written to a file is that file's content, not a script that opens others.
        script = "" if command.writes else command.heredoc
        paths = [*command.reads, *(w for w in words[1:] if " " in w and len(w) < 300)]
        paths += re.findall(_PATH_LIKE, " ".join([*words, script]))
        return paths + [".env" for path in paths if re.fullmatch(r"(?:.*/)?\.(?:e|en)?\*", path) and path != ".*"]

    def without_content(self, text: str, cwd: str, root: str) -> str:
        """Drops the ignored files' sections from a patch or diff."""
        for _, path, start, end in reversed(split_patch(text)):
            if self.covers(path, cwd, root):
                text = f"{text[:start]}\n{DROPPED}\n{text[end:]}"
        return text

    def without_matches(self, output: str, cwd: str, root: str) -> str:
        """Drops the `path:text` lines that a recursive search found in ignored files."""
        if ":" not in output and "-" not in output:
            return output
        hidden = {path for path in set(re.findall(_GREP_PREFIX, output)) if self.covers(path, cwd, root)}
        if not hidden:
            return output
        return re.sub(
            _GREP_PREFIX + ".*", lambda line: f"{line[1]}: {DROPPED}" if line[1] in hidden else line[0], output
        )
