"""What `run`, `cover` and `status` share when a model is used."""

import os
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from consolidator.cli.output import say, warn
from consolidator.store.store import Opener, Store
from consolidator.text.prose import count_of

if TYPE_CHECKING:
    from consolidator.llm.replies import LlmReport

llm_option = click.option("--llm/--no-llm", default=None, help="Also ask a model, or do not, whatever [llm] says.")


def enrich(store: Store, opened: Opener | None, **order: Any) -> "LlmReport":
    """A dry run has no `opened`, and plans on `store`. Otherwise that is closed: no lock is held during a call."""
    from consolidator.llm.runner import Order, Runner

    runner = Runner(store.home, store.config, Order(**order), os.environ)
    if opened:
        runner.run(opened)
    else:
        runner.rehearse(store)
    for notice in runner.notices:
        warn(notice)
    return runner.progress


def progress_json(progress: "LlmReport") -> dict[str, Any]:
    counts = ("requests", "input_tokens", "output_tokens", "submitted", "collected")
    return {
        **{name: getattr(progress, name) for name in counts},
        "failed": list(map(asdict, progress.failed)),
        "refused": list(map(asdict, progress.refused)),
        "stopped": progress.stopped or None,
        "error": progress.error or None,
        "planned": [
            {"job": task.job, "session": task.session or None, "estimated_tokens": request.most.input}
            | {"request": request.parameters()}
            for task, request in progress.planned
        ],
    }


def print_progress(progress: "LlmReport", is_dry_run: bool = False) -> None:
    if is_dry_run:
        _print_plan(progress)
    if progress.collected:
        say(f"Collected {count_of(progress.collected, 'result')} from a batch.")
    if progress.requests and not progress.error:
        tokens = f"{progress.input_tokens:,} tokens in, {progress.output_tokens:,} out"
        say(f"Sent the model {count_of(progress.requests, 'request')}: {tokens}.")
    if progress.submitted:
        say(f"Submitted a batch of {count_of(progress.submitted, 'request')}. A later run with the model collects it.")


def print_setbacks(progress: "LlmReport") -> None:
    for refusal in dict.fromkeys(progress.refused):
        warn(f"The gate refused a draft in {refusal.path}: [{refusal.rule}] {refusal.message}")
    for setback in dict.fromkeys(progress.failed):
        where = f" for session {setback.session}" * bool(setback.session)
        warn(f"The {setback.job} request{where} failed, and stays pending: {setback.cause}.")
    if progress.stopped:
        warn(f"The model's work stopped, and the rest stays pending: {progress.stopped}.")
    if progress.error:
        say(f"Error: {progress.error}", err=True)


def _print_plan(progress: "LlmReport") -> None:
    introduced = set()
    for task, request in progress.planned:
        if task.job not in introduced:
            introduced.add(task.job)
            say(f"\nEach {task.job} request begins:", bold=True)
            say(request.system, dim=True)
        about = f" for session {task.session}" * bool(task.session)
        say(f"\nA {task.job} request{about}, about {request.most.input:,} tokens:", bold=True)
        say(request.user)
    most = [request.most for _, request in progress.planned]
    tokens = f"about {sum(m.input for m in most):,} tokens in, at most {sum(m.output for m in most):,} out"
    say(f"\nWould send {count_of(len(most), 'request')}: {tokens}. None was sent.")
