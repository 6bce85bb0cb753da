"""Decides which paths' content is never stored. Matching needs no more than `re`, so hooks can do it too."""

import posixpath
import re
from functools import lru_cache

from consolidator.text.unicode import spellings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

DROPPED = "[content of an ignored path]"

DEFAULT_IGNORE_PATHS = (
    # Environment and key files
    ".env*", "*.env", "!process.env", "!import.meta.env", ".dev.vars",
    "*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.ppk",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*",
    # Credential files and folders
    ".ssh/", ".aws/", ".gnupg/", ".azure/", ".kube/", ".secrets/", "**/.config/gcloud/", "**/.config/gh/",
    "**/.docker/config.json", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", "credentials.json",
    # Memory, which would otherwise be learned again from itself
    "**/memory/**/*.md", ".consolidator/", "MEMORY.md", "OLD-MEMORY.md",
)  # fmt: skip
"""Each client adds patterns for its own credentials and memory."""

LONGEST_PATH = 1000
"""Patterns with `**` take quadratic time, so of a longer word only the end is matched."""

Rule = tuple[str, bool, str, str]
"""A regular expression, whether a match is ignored, text that every match contains, and a name that matches."""


def compile_rules(patterns: "Iterable[str]", user_home: str) -> list[Rule]:
    from pathspec import GitIgnoreSpec

    from consolidator.errors import UserError

    rules = []
    for pattern in (form for written in patterns for form in spellings(written)):
        line = re.sub(r"^(!?)~(?=/)", lambda match: match[1] + user_home, pattern)
        try:
            compiled = GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            raise UserError(f"`ignore_paths`: {pattern!r} is not a valid gitignore pattern") from None
        literal = max(re.split(r"\[.{0,200}\]|[*?/\\!]", line.strip()), key=len).lower()
        sample = re.sub(r"^\*", "x", line.strip().rpartition("/")[2]).replace("*", "")
        rules += [(p.regex.pattern, p.include, literal, sample) for p in compiled if p.regex and p.include is not None]
    return rules


class IgnoredPaths:
    """Matches paths against compiled `ignore_paths` rules."""

    def __init__(self, rules: list[Rule], folders: "Iterable[str]", user_home: str) -> None:
        """`folders` are ignored whole: the store and the adopted memory folders."""
        self._rules = rules
        self._folders = tuple(folder.replace("\\", "/").rstrip("/") + "/" for folder in folders)
        self._home = user_home
        names = (posixpath.basename(folder[:-1]).lower() for folder in self._folders)
        self._hints = {literal for _, ignores, literal, _ in rules if ignores}.union(names)
        self.covers = lru_cache(maxsize=4096)(self._covers)

    def _covers(self, path: str, cwd: str, root: str) -> bool:
        """`root` is the checkout, to which anchored patterns are relative."""
        path = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: self._home, path.replace("\\", "/"))
        if path[1:3] != ":/":
            path = posixpath.join(cwd.replace("\\", "/"), path)
        path = posixpath.normpath(path)[-LONGEST_PATH:] + "/"
        if path.startswith(self._folders):
            return True
        lowered, ignored = path.lower(), False
        inside = path.removeprefix(root.replace("\\", "/").rstrip("/") + "/")
        for pattern, ignores, literal, _ in self._rules:
            if literal in lowered:
                # A pattern that names a folder needs the final slash; one that ends in a name does not.
                forms = (inside, inside[:-1], path[1:], path[1:-1])
                if any(re.search(pattern, form, re.IGNORECASE) for form in forms):
                    ignored = ignores
        return ignored

    def may_be_in(self, text: str) -> bool:
        """A quick test: if false, `text` names no ignored path."""
        lowered = text.lower()
        return any(hint in lowered for hint in self._hints)

    def glob_may_reach(self, glob: str, cwd: str, root: str) -> bool:
        """Whether a shell glob would match a typical name of an ignored file."""
        from fnmatch import fnmatchcase

        folder, name = posixpath.split(glob[-200:])
        return any(
            fnmatchcase(sample, name) and self.covers(posixpath.join(folder, sample), cwd, root)
            for *_, sample in self._rules
            if sample and sample.startswith(".") == name.startswith(".")
        )
