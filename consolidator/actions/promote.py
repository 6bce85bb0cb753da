"""Says where a rule would do most good, and writes it out for that place."""

import json
import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from string import Template

from consolidator.clients.registry import user_instructions
from consolidator.enforcement.lines import options_of
from consolidator.errors import UserError
from consolidator.files.text import read_text, replace_text
from consolidator.language.lexicon import says
from consolidator.model import Note
from consolidator.notes import frontmatter
from consolidator.notes.entry import placement_in
from consolidator.notes.markdown import literal
from consolidator.notes.names import slug
from consolidator.scopes import USER_SCOPE
from consolidator.store.projects import project_at
from consolidator.store.store import Store
from consolidator.upkeep.check_suggestions import deciding_checks, forbidden_triggers

INSTRUCTION_FILES = {"claude-md": "CLAUDE.md", "agents-md": "AGENTS.md"}
_HOLD = "`consolidator enforce --hold` would stop the first such call of a session, to show the rule."
_HOOK = Template(Path(__file__).with_name("hook.py.template").read_text("utf-8"))


@dataclass(frozen=True)
class Placement:
    """Where a rule should go and why, with the file and the text for that place."""

    place: str
    reason: str
    where: str = ""
    text: str = ""


def advice(entry: Note) -> tuple[str, str]:
    if checks := deciding_checks(entry):
        command = f"consolidator enforce {shlex.quote(entry.path.name)} {' '.join(map(options_of, checks))}"
        return "hook", f"A program can enforce it. `{command}` switches that on in every client, with no script."
    drafted = placement_in(entry.body)
    if drafted and (drafted != "hook" or entry.triggers):
        check = " `consolidator enforce` makes it a check, with no script." if drafted == "hook" else ""
        return drafted, f"The model that drafted it advised this.{check}"
    if entry.triggers:
        return "skill", f"It has a trigger ({', '.join(entry.triggers)}), but a program cannot judge it. {_HOLD}"
    if says("personal", entry.reminder) or says("practice", entry.reminder):
        return "skill", "It corrects how the agent works."
    return "memory", "It is a preference or a piece of history. CLAUDE.md would cost attention in every session."


def placement(store: Store, entry: Note, chosen: str | None, cwd: str) -> Placement:
    advised, reason = advice(entry)
    name, chosen = slug(entry.name), chosen or advised
    reason = reason if chosen == advised else f"The advice is {advised}. {reason}"
    folder = "~/.claude" if entry.scope == USER_SCOPE else ".claude"
    if chosen == "hook":
        if not entry.triggers and deciding_checks(entry):  # a script knows only triggers
            return Placement(chosen, reason)
        return Placement(chosen, reason, f"{folder}/hooks/{name}.py", _hook(entry))
    if chosen == "skill":
        return Placement(chosen, reason, f"{folder}/skills/{name}/SKILL.md", _skill(entry, name))
    if chosen in INSTRUCTION_FILES:
        return Placement(
            chosen, reason, str(_instruction_file(store, entry, chosen, cwd)), f"- {literal(entry.reminder)}\n"
        )
    return Placement(chosen, reason)


def _hook(entry: Note) -> str:
    if not entry.triggers:
        raise UserError(
            "A script needs commands or paths to watch. Add them with `review --edit ENTRY --triggers`, or give the "
            "entry a check with `consolidator enforce`."
        )
    forbidden = forbidden_triggers(entry.reminder, entry.triggers)
    values = {"reminder": entry.reminder, "triggers": forbidden or entry.triggers}
    return _HOOK.substitute(
        {name: json.dumps(value, ensure_ascii=False) for name, value in values.items()}, deny=bool(forbidden)
    )


def _skill(entry: Note, name: str) -> str:
    occasions = ", ".join(dict.fromkeys([*entry.triggers, *entry.keywords])) or entry.description
    head = frontmatter.render(
        {"name": name, "description": f"{entry.reminder} Use when the work involves: {occasions}."}
    )
    return f"{head}\n{literal(entry.reminder)}\n"


def _instruction_file(store: Store, entry: Note, chosen: str, cwd: str) -> Path:
    name = INSTRUCTION_FILES[chosen]
    if entry.scope == USER_SCOPE:
        return user_instructions(chosen, store.home)
    projects, here = store.projects(), project_at(cwd)
    project, current = projects.get(entry.scope), projects.find(here)
    folders = [here.root] if current and current.slug == project.slug else project.folders
    existing = [folder for folder in folders if os.path.isdir(folder)]
    return Path((existing or folders or [cwd])[0]) / name


def add_line(file: Path, line: str, may_make_folder: bool) -> bool:
    """Appends to an instruction file, unless it has the line. It is the user's file, and no part of the memory."""
    if not may_make_folder and not file.parent.is_dir():
        raise UserError(f"{file.parent} is gone. Run this in a checkout of the project.")
    text = read_text(file) or ""
    if line.strip() in map(str.strip, text.split("\n")):
        return False
    if text and not text.endswith("\n"):
        text += "\n"
    replace_text(file, text + line)
    return True
