"""`consolidator adopt`."""

import sys
from pathlib import Path
from typing import Any

import click

from consolidator.actions.adopt import adopt, candidates, drop
from consolidator.check.files import advice
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say, warn
from consolidator.clients import all_clients
from consolidator.text.prose import count_of


@click.command("adopt")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--user", is_flag=True, help="Its entries hold for all projects.")
@click.option("--project", metavar="P", help="The project that it belongs to: an id, name or folder.")
@click.option("--write/--read-only", default=None, help="Let new entries land in it, and its entries be changed.")
@click.option("--all", "every", is_flag=True, help="With no DIR: adopt each offered folder whose project is clear.")
@click.option("--remove", is_flag=True, help="Stop indexing DIR. Its files stay.")
@json_option
def adopt_command(
    folder: Path | None, user: bool, project: str | None, write: bool | None, every: bool, remove: bool, as_json: bool
) -> None:
    """Index an existing memory folder in place.

    With no DIR, it offers the Claude Code memory folders that it finds. No byte changes without --write.
    """
    if (user and project) or (folder is None and (user or project or remove)) or (folder and every):
        raise click.UsageError("--user, --project and --remove each need a DIR, and --all takes none.")
    if folder and remove:
        with app().open("write") as store:
            drop(store, folder)
        if as_json:
            print_json({"path": folder.resolve(), "adopted": False})
        else:
            say(f"Dropped {folder}.")
    elif folder:
        result = _adopt(folder, user, project, write, as_json)
        if as_json:
            print_json(result)
    else:
        _offer(write, every, as_json)


def _adopt(folder: Path, user: bool, project: str | None, write: bool | None, quiet: bool) -> dict[str, Any]:
    with app().open("write") as store:
        record = adopt(store, folder, user, project, write, working_directory())
        path, project_id = Path(record.path), store.projects().id_of(record.scope)
        count = sum(note.is_relative_to(path) for note in store.index.paths())
        hints = advice(store, path)
    if not quiet:
        mode = "new entries land there" if record.write else "for reading only"
        say(f"Adopted {path}: {count_of(count, 'note')} for {project_id or 'the user scope'}, {mode}.")
        for hint in hints:
            if hint.rule in ("format", "index", "secret"):
                warn(f"{hint.path}: {hint.message}")
        if hints:
            say(f"`consolidator check` has {count_of(len(hints), 'piece')} of advice on them.")
    advised = [{"rule": hint.rule, "message": hint.message, "path": hint.path} for hint in hints]
    return {"path": path, "project": project_id, "write": record.write, "notes": count, "advice": advised}


def _offer(write: bool | None, every: bool, as_json: bool) -> None:
    with app().open("read") as store:
        found = candidates(store, working_directory())
    listed = []
    for candidate in found:
        is_clear = candidate.user or len(candidate.projects) == 1
        owner = "the user scope" if candidate.user else " or ".join(candidate.projects) or "an unknown project"
        if not as_json:
            remark = "adopted" if candidate.adopted else "" if is_clear else "ambiguous: adopt it with --project"
            say(f"{candidate.path}: {owner} ({remark})" if remark else f"{candidate.path}: {owner}")
        may_ask = sys.stdin.isatty() and not as_json
        chosen = is_clear and not candidate.adopted and (every or (may_ask and click.confirm("  Adopt it?")))
        if chosen:
            _adopt(candidate.path, False, None, write, as_json)
        project = candidate.projects[0] if len(candidate.projects) == 1 else None
        listed.append(
            {"path": candidate.path, "project": project, "candidates": candidate.projects, "ambiguous": not is_clear}
            | {"adopted": candidate.adopted or chosen}
        )
    if as_json:
        print_json(listed)
    elif not found:
        for client in all_clients():
            if client.user_memory_folder(store.home):
                say(f"No {client.title} memory folder was found under {client.folder(store.home)}.")
    elif not every and not sys.stdin.isatty():
        say("Adopt one with `consolidator adopt DIR`, or all with --all.")
