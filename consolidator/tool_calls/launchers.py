"""Finds the real command behind variables, wrappers and launchers. Hooks use it."""

import posixpath

from consolidator.lightweight import re

_WRAPPERS = {"sudo", "time", "env", "timeout", "nice", "nohup", "command", "exec", "xvfb-run", "rtk", "caffeinate",
             "doas", "stdbuf", "setsid", "corepack", "cross-env"}  # fmt: skip
_WRAPPER_OPTIONS_WITH_VALUE = {"sudo": ("-u", "-g"), "doas": ("-u",), "env": ("-u", "-C"), "timeout": ("-s",)}
_KEYWORDS = {"do", "then", "else", "if", "!", "{"}
_LAUNCHERS = {"npx", "bunx", "uvx", "pnpx"}
_LAUNCHER_PAIRS = {
    ("uv", "run"), ("poetry", "run"), ("pipenv", "run"), ("pdm", "run"), ("bundle", "exec"), ("pnpm", "exec"),
    ("pnpm", "dlx"), ("npm", "exec"), ("python", "-m"), ("python3", "-m"), ("py", "-m"),
}  # fmt: skip
_IN_A_CONTAINER = r"docker(?:[ -]compose)? (?:exec|run) (?:-[ewuv] \S+ |-\S+ )*\S+ (?=\S)"
_ENVIRONMENTS = {"nix", "doppler", "mise", "op", "dotenv", "direnv", "devbox", "infisical"}
_OPTIONS_WITH_VALUE = {"--filter", "-F", "-C", "--cwd", "--prefix", "--dir", "-w", "--with", "--extra", "--group",
                       "--project", "-f", "-p", "-c", "-j", "--python", "--repo"}  # fmt: skip


def unwrap_command(words: list[str]) -> list[str]:
    """The command without variables and launchers: `CI=1 uv run .venv/bin/pytest -q` gives `pytest -q`."""
    at = program_positions(words)[-1]
    return [posixpath.basename(words[at]), *words[at + 1 :]] if at < len(words) else []


def program_positions(words: list[str]) -> list[int]:
    """Where each wrapper and launcher stands, and last the real program. That is past the end if there is none."""
    at, positions = 0, []
    while at < len(words):
        program = posixpath.basename(words[at])
        following = words[at + 1] if at + 1 < len(words) else ""
        if program in _KEYWORDS or ("=" in words[at] and words[at].partition("=")[0].isidentifier()):
            at += 1
            continue
        positions.append(at)
        if program in _WRAPPERS and following != "-v":
            at += 1
            while at < len(words) and (words[at][:1] == "-" or words[at][:1].isdigit()):
                at += 2 if words[at] in _WRAPPER_OPTIONS_WITH_VALUE.get(program, ()) else 1
        elif program in _LAUNCHERS or (program, following) in _LAUNCHER_PAIRS:
            at = after_options(words, at + (1 if program in _LAUNCHERS else 2))
        elif program.startswith("docker") and (container := re.match(_IN_A_CONTAINER, " ".join(words[at : at + 12]))):
            at += container[0].count(" ")
        elif program in _ENVIRONMENTS and (inner := _inner_start(words, at)):
            at = inner
        else:
            return positions
    return [*positions, len(words)]


def after_options(words: list[str], at: int) -> int:
    """The position of the first word from `at` on that is neither an option nor an option's value."""
    while at < len(words) and words[at].startswith(("-", "+")):
        at += 2 if words[at] in _OPTIONS_WITH_VALUE else 1
    return at


def _inner_start(words: list[str], at: int) -> int:
    """Where the command begins that a tool such as `nix` or `op` runs, or 0 if it runs none."""
    tool, following = posixpath.basename(words[at]), "".join(words[at + 1 : at + 2])
    if following == ("run" if tool == "mise" else ""):  # `mise run` names a task, and passes on what follows `--`
        return 0
    for position in range(at + 1, min(len(words), at + 12)):
        if words[position] in ("--", "-c", "--command"):
            return position + 1
    return 0
