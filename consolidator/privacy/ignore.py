"""Decides which paths' content is never stored. Matching needs no more than `re`, so hooks can do it too."""

import os
import posixpath

from consolidator.lightweight import cached, re
from consolidator.privacy.paths import is_windows_path, links_in, normalized, resolved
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
        line = _as_gitignore_line(pattern, user_home)
        try:
            compiled = GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            raise UserError(f"`ignore_paths`: {pattern!r} is not a valid gitignore pattern") from None
        literal = max(re.split(r"\[.{0,200}\]|[*?/\\!]", line.strip()), key=len).lower()
        sample = re.sub(r"^\*", "x", line.strip().rpartition("/")[2]).replace("*", "")
        rules += [(p.regex.pattern, p.include, literal, sample) for p in compiled if p.regex and p.include is not None]
    return rules


def _as_gitignore_line(pattern: str, user_home: str) -> str:
    """In a pattern that is written as a Windows path, a backslash separates folders and escapes nothing."""
    path = pattern.removeprefix("!")
    if is_windows_path(path) or path.startswith("~\\") or os.sep == "\\":
        pattern = pattern.replace("\\", "/")
    else:
        pattern = re.sub(r"(?<=[\w.])\\(?=[\w.]|$)", "/", pattern)
    return re.sub(r"^(!?)~(?=/)", lambda match: match[1] + user_home.replace("\\", "/"), pattern)


def named_paths(patterns: "Iterable[str]", user_home: str) -> list[str]:
    """The part of each pattern before its first glob, if that is a path, which may lead through a link."""
    lines = (_as_gitignore_line(pattern, user_home) for pattern in patterns if not pattern.startswith("!"))
    fixed = (re.sub(r"(?s)(?:^|/)[^/*?\[]*+[*?\[].*", "", line).rstrip("/") for line in lines)
    return [path for path in fixed if "/" in path]


class IgnoredPaths:
    """Matches paths against compiled `ignore_paths` rules."""

    def __init__(
        self, rules: list[Rule], folders: "Iterable[str]", user_home: str, named: "Iterable[str]" = ()
    ) -> None:
        """`folders` are ignored whole: the store and the adopted memory folders. `named` is from `named_paths`."""
        self._rules = rules
        self._folders = tuple(folder.replace("\\", "/").rstrip("/").lower() + "/" for folder in folders)
        self._home = user_home
        self._named = named
        names = (posixpath.basename(folder[:-1]) for folder in self._folders)
        self._hints = {literal for _, ignores, literal, _ in rules if ignores}.union(names)
        self._links: dict[str, list[tuple[str, str]]] = {}
        self._link_hints: dict[str, list[str]] = {}
        self._resolved_folder = cached(maxsize=4096)(resolved)
        self.covers = cached(maxsize=4096)(self._covers)
        self.is_reached_by_link = cached(maxsize=4096)(self._is_reached_by_link)

    def _covers(self, path: str, cwd: str, root: str) -> bool:
        """Under any name that links give the path. `root` is the checkout, to which anchored patterns are relative."""
        path, root = self._absolute(path, cwd), normalized(root)
        if self._matches(path, root):
            return True
        real = self._resolved(path)
        if real != path and self._matches(real, resolved(root)):
            return True
        links = self._links_from(root)
        return any(self._matches(link + real[len(to) :], root) for link, to in links if f"{real}/".startswith(f"{to}/"))

    def _resolved(self, path: str) -> str:
        """Like `resolved`, but the links of a folder that many paths share are followed only once."""
        folder, name = posixpath.split(path)
        if not name or os.name == "nt" or os.path.islink(path):  # a junction does not count as a link
            return resolved(path)
        return posixpath.join(self._resolved_folder(folder), name)

    def _absolute(self, path: str, cwd: str) -> str:
        first, slash, rest = path.replace("\\", "/").partition("/")
        path = (self._home.replace("\\", "/") if first in ("~", "$HOME", "${HOME}") else first) + slash + rest
        if path[1:3] != ":/":
            path = posixpath.join(cwd.replace("\\", "/"), path)
        return posixpath.normpath(path)[-LONGEST_PATH:]

    def _matches(self, path: str, root: str) -> bool:
        """Case never counts, since ignoring too much is the safe mistake."""
        path, ignored = f"{path}/".lower(), False
        if path.startswith(self._folders):
            return True
        if not self._has_hint(path):
            return False
        inside, whole = path.removeprefix(root.replace("\\", "/").rstrip("/").lower() + "/"), path.removeprefix("/")
        for pattern, ignores, literal, _ in self._rules:
            # A pattern that names a folder needs the final slash; one that ends in a name does not.
            forms = (inside, inside[:-1], whole, whole[:-1]) if literal in path else ()
            if forms and any(re.search(pattern, form, re.IGNORECASE) for form in forms):
                ignored = ignores
        return ignored

    def _links_from(self, root: str) -> list[tuple[str, str]]:
        """Each link that a rule may name, and where it leads: in a pattern, or at the top of the checkout or home."""
        if root not in self._links:
            named = [form for path in self._named for form in (path, f"{root}/{path.lstrip('/')}")]
            pairs = ((link, resolved(link)) for link in [*named, *links_in(root), *links_in(self._home)])
            self._links[root] = [(link, target) for link, target in pairs if target != link]
        return self._links[root]

    def may_be_in(self, text: str, cwd: str, root: str) -> bool:
        """A quick test: if false, `text` names no ignored path, unless `is_reached_by_link` says so."""
        if root not in self._link_hints:
            targets = (target for link, target in self._links_from(normalized(root)) if self._has_hint(link))
            self._link_hints[root] = [posixpath.basename(target) for target in targets]
        text = f"{text} {cwd}"
        return self._has_hint(text) or any(name in text for name in self._link_hints[root])

    def _has_hint(self, text: str) -> bool:
        lowered = text.lower()
        return bool([hint for hint in self._hints if hint in lowered])  # quicker than `any` over a generator

    def _is_reached_by_link(self, word: str, cwd: str, root: str) -> bool:
        """Whether a word of a command is a path that leads through a link to an ignored one."""
        if not word or word[0] == "-":
            return False
        path = self._absolute(word, cwd)
        return os.path.exists(path) and self._resolved(path) != path and self.covers(path, cwd, root)

    def glob_may_reach(self, glob: str, cwd: str, root: str) -> bool:
        """Whether a shell glob would match a typical name of an ignored file."""
        from fnmatch import fnmatchcase

        folder, name = posixpath.split(glob[-200:])
        return any(
            fnmatchcase(sample, name) and self.covers(posixpath.join(folder, sample), cwd, root)
            for *_, sample in self._rules
            if sample and sample.startswith(".") == name.startswith(".")
        )
