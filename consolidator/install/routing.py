"""The routing snippet and the skill, which tell an agent when to use the memory."""

from functools import partial
from pathlib import Path
from string import Template

from consolidator.clients.base import Client
from consolidator.clients.own_rules import BEGIN, END, has_own_rules
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home.commands import cli_command
from consolidator.home.config import Home
from consolidator.install.find_clients import choose, client_names
from consolidator.install.parts import InstalledPart, append_block, backup_of, own_file, plan
from consolidator.install.rollback import apply_all
from consolidator.text.patterns import lazy

_SNIPPET = lazy(rf"(?s)(?:(?<=\n)\n)?{BEGIN}(?:(?!{BEGIN}).)*?{END}\n?")
_SKILLS = {
    "consolidator-memory": ("skill", "skill.md"),
    "consolidator-catch-up": ("catch-up skill", "catch_up_skill.md"),
}


def install_routing(home: Home, client_name: str, directory: Path) -> list[str]:
    """Writes both for one client, or with no name for each that is found, and says what it did."""
    chosen = choose([client_name] if client_name else [], home, "")
    if not chosen:
        raise UserError(f"No client was found. Name one: {client_names()}.")
    parts = [part for client in chosen for part in routing_parts(client, home)]
    # A project's files are shared with others, so they are written only for a client that was named.
    if client_name:
        parts += project_parts(chosen[0], directory)
    planned = plan(parts, installing=True)
    apply_all(planned)
    return [f"Added the {edit.about}: {edit.path}" for edit in planned] or ["Nothing to change."]


def routing_parts(client: Client, home: Home) -> list[InstalledPart]:
    texts, folder = skill_texts(cli_command(home), str(home.memory)), client.folder(home) / "skills"
    skills = [own_file(about, folder / name / "SKILL.md", texts[name]) for name, (about, _) in _SKILLS.items()]
    return [*snippet_parts(client, home), *skills]


def skill_texts(command: str, memory: str) -> dict[str, str]:
    """By the skill's name."""
    values = {"consolidator": command, "memory": memory}
    return {name: _text(template, values) for name, (_, template) in _SKILLS.items()}


def snippet_parts(client: Client, home: Home) -> list[InstalledPart]:
    path = client.instructions(home)
    if path is None:
        return []
    added = partial(_with_snippet, path, _text("snippet.md", {"consolidator": cli_command(home)}))
    part = InstalledPart("routing snippet", path, added, partial(_with_snippet, path, ""))
    return [part, *_earlier_snippets(client, home, path)]


def _earlier_snippets(client: Client, home: Home, current: Path) -> list[InstalledPart]:
    """Those in files that the client would read in place of `current`, or no longer reads.

    `install` removes a file that holds nothing else, since it may hide the user's rules. It leaves the other files
    alone: another client may read them through a link.
    """
    parts = []
    for path in (client.folder(home) / name for name in client.instruction_names):
        if BEGIN in (read_text(path) or "") and path.resolve() != current.resolve():
            removed = partial(_with_snippet, path, "")
            is_kept = has_own_rules(path) or path.is_symlink()
            added = (lambda text: text) if is_kept else removed
            parts.append(InstalledPart("removal of an earlier routing snippet", path, added, removed))
    return parts


def project_parts(client: Client, directory: Path) -> list[InstalledPart]:
    """The rule may be committed, so it holds no path of this machine."""
    path, snippet = client.project_rule(directory), _text("snippet.md", {"consolidator": "consolidator"})
    return [own_file("routing snippet", path, f"---\nalwaysApply: true\n---\n\n{snippet}")] if path else []


def _text(name: str, values: dict[str, str]) -> str:
    return Template(Path(__file__).with_name(name).read_text("utf-8")).substitute(values)


def _with_snippet(path: Path, snippet: str, text: str | None) -> str | None:
    """`text` with our block holding `snippet`, or without the block if that is empty. None stands for no file."""
    block = f"{BEGIN}\n{snippet}{END}\n"
    if text is not None and text.count(BEGIN) != text.count(END):
        raise UserError(f"{path} has only one of the markers {BEGIN} and {END}. Mend it first.")
    if text is None or BEGIN not in text:
        return append_block(text or "", block) if snippet else text
    if snippet:
        after = _SNIPPET.sub(lambda found: f"\n{block}" if found[0].startswith("\n") else block, text)
    else:
        after = _SNIPPET.sub("", text)
    earlier = read_text(backup_of(path))
    if earlier is not None and earlier.rstrip("\n") == after.rstrip("\n"):
        return earlier  # ends as it did before the block was added
    return after or None
