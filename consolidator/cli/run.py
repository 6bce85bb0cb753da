"""`consolidator run`."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from consolidator.app.run import Options, Report, consolidate
from consolidator.cli.context import app, json_option
from consolidator.cli.llm import llm_json, llm_option, print_llm_problems, print_llm_summary
from consolidator.cli.notices import activations_json, print_activations
from consolidator.cli.output import note_label, print_json, say, warn
from consolidator.home.config import load_config
from consolidator.store.store import Store
from consolidator.text.prose import count_of
from consolidator.workers import available_cores

_SHOWN = 20
_ACTIONS = ("created", "updated", "removed")


@click.command("run")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--dry-run", is_flag=True, help="Say what would be written, and change nothing.")
@click.option("--no-download", is_flag=True, help="Do not fetch the model for search by meaning if it is missing.")
@llm_option
@click.option("--batch", is_flag=True, help="Submit the model's work as a batch, for a later run to collect.")
@click.option("--retry", is_flag=True, help="Give the model's work that has failed too often another chance.")
@json_option
def run_command(
    paths: tuple[Path, ...], dry_run: bool, no_download: bool, llm: bool | None, batch: bool, retry: bool, as_json: bool
) -> None:
    """Consolidate new sessions into the memory.

    Each PATH is a spool file, a transcript or a folder of them, and is only read. With no PATH, the spool and the
    clients' own transcripts are read. `consolidate` is another name for this command.
    """
    if llm is None:
        llm = load_config(app().home).llm_enabled
    if (batch or retry) and not llm:
        raise click.UsageError("--batch and --retry go with --llm.")
    with ExitStack() as bar_shown:

        def show(report: Report, store: Store) -> None:
            bar_shown.close()
            print_report(report, store, dry_run, as_json)

        options = Options(
            paths,
            dry_run=dry_run,
            cores=available_cores(),
            llm=llm,
            llm_batch=batch,
            llm_retry=retry,
            may_download=not no_download,
            may_sync=True,
            on_progress=progress_bar(bar_shown),
            on_landed=show,
        )
        report = consolidate(app(), options)
    for error in report.intake.errors:
        say(f"Error: {error}", err=True)
    sys.exit(1 if report.intake.errors or (report.llm and report.llm.error) else 0)


def progress_bar(stack: ExitStack) -> Callable[[int, int], None] | None:
    """Shows a bar on a terminal until `stack` is closed."""
    if not sys.stderr.isatty():
        return None
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeElapsedColumn

    columns = ("Consolidating", BarColumn(), DownloadColumn(), TimeElapsedColumn())
    bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    task = bar.add_task("", total=None)
    return lambda done, total: bar.update(task, completed=done, total=total)


def print_report(report: Report, store: Store, dry_run: bool, as_json: bool) -> None:
    if as_json:
        print_json(report_json(report, store, dry_run))
    else:
        print_summary(report, store)
        print_activations(store, report.files)
        _print_problems(report)
        if report.llm:
            print_llm_summary(report.llm, store.is_dry_run)
    if report.llm:
        print_llm_problems(report.llm)


def _notes(report: Report, action: str) -> list[Path]:
    return sorted(path for path, done in report.files.items() if done == action and path.suffix == ".md")


def report_json(report: Report, store: Store, dry_run: bool) -> dict[str, Any]:
    intake = report.intake
    fields: dict[str, Any] = {
        "dry_run": dry_run,
        "memory": store.home.memory,
        "files_read": intake.files_read,
        "files_unchanged": intake.files_unchanged,
        "sessions": len(report.sessions),
        "observations": dict(intake.observations),
        "excluded": intake.excluded,
        **{action: _notes(report, action) for action in _ACTIONS},
        "activated": activations_json(store, report.files),
        "coverage": report.coverage,
        "pruned": report.pruned,
        "paused": report.pause or None,
        "bad_line_count": intake.bad_line_count,
        "bad_lines": [asdict(problem) for problem in intake.bad_lines],
        "unknown_types": dict(intake.unknown_types),
        "foreign_files": intake.foreign_files,
        "refused": [asdict(refusal) for refusal in report.refused],
        "warnings": [
            *intake.format_changes,
            *map(str, intake.warnings),
            *dict.fromkeys(report.warnings + store.notices),
        ],
        "errors": [asdict(problem) for problem in intake.errors],
    }
    if report.llm:
        fields["llm"] = llm_json(report.llm)
    return fields


def print_summary(report: Report, store: Store) -> None:
    intake = report.intake
    if intake.observations:
        prompts = count_of(intake.observations["prompt"], "prompt")
        tools = count_of(intake.observations["tool"], "tool call")
        files, sessions = count_of(intake.files_read, "file"), count_of(len(report.sessions), "session")
        say(f"Read {files}: {prompts} and {tools} in {sessions}.")
    if intake.excluded:
        say(f"Left out {count_of(intake.excluded, 'observation')} of excluded projects and forgotten sessions.")
    changed = {action: paths for action in _ACTIONS if (paths := _notes(report, action))}
    for action, paths in changed.items():
        kinds = Counter(note_label(note) for path in paths if (note := store.index.at(path)))
        counted = [count_of(count, f"{kind} note") for kind, count in kinds.most_common()]
        verb = f"Would have {action}" if store.is_dry_run else action.title()
        say(f"{verb} {', '.join(counted) or count_of(len(paths), 'file')}.")
    if report.pruned:
        verb = "Would have pruned" if store.is_dry_run else "Pruned"
        say(f"{verb} the observations of {count_of(report.pruned, 'old session')}. The pages stay.")
    for label in report.coverage:
        say(f"{label}.")
    if report.pause:
        say("New sessions wait until git is done. Nothing is lost: the next run takes them in.")
    elif store.is_dry_run:
        for action, paths in changed.items():
            _list([f"{action[:-1]} {store.folders.key(path)}" for path in paths], say)
        say("This was a dry run: nothing was changed.")
    elif changed:
        if waiting := len(store.index.notes("feedback", "proposed")):
            say(f"{count_of(waiting, 'proposal')} for `consolidator review`.")
        say(f"The memory is in {store.home.memory}")
    elif not intake.errors and not report.pruned:
        say("Nothing new.")


def _print_problems(report: Report) -> None:
    intake = report.intake
    for message in intake.format_changes:
        warn(message)
    if intake.bad_line_count:
        warn(f"Skipped {count_of(intake.bad_line_count, 'bad line')}:")
        _list([str(problem) for problem in intake.bad_lines], warn, intake.bad_line_count)
    if unknown := intake.unknown_types:
        warn(f"Skipped {count_of(unknown.total(), 'record')} of unknown type: {', '.join(unknown)}")
    if intake.foreign_files:
        warn(f"Skipped {count_of(len(intake.foreign_files), 'file')} in no known format:")
        _list(intake.foreign_files, warn)
    if report.refused:
        warn(f"The gate refused {count_of(len(report.refused), 'write')}:")
        _list([f"{refusal.path}: [{refusal.rule}] {refusal.message}" for refusal in report.refused], warn)
    if intake.warnings:
        warn("Warnings:")
        _list([str(problem) for problem in intake.warnings], warn)


def _list(lines: list[str], show: Callable[[str], None], total: int = 0) -> None:
    for line in lines[:_SHOWN]:
        show(f"  {line}")
    if (more := max(total, len(lines)) - _SHOWN) > 0:
        show(f"  and {more:,} more; `--json` lists them")
