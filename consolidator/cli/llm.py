"""The `--llm` option, and what `run` and `cover` print of the model's work."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from consolidator.cli.output import say, warn
from consolidator.text.prose import count_of

if TYPE_CHECKING:
    from consolidator.llm.replies import LlmReport

llm_option = click.option("--llm/--no-llm", default=None, help="Also ask a model, or do not, whatever [llm] says.")


def llm_json(report: "LlmReport") -> dict[str, Any]:
    counts = ("requests", "input_tokens", "output_tokens", "submitted", "collected")
    return {
        **{name: getattr(report, name) for name in counts},
        "failed": list(map(asdict, report.failed)),
        "refused": list(map(asdict, report.refused)),
        "stopped": report.stopped or None,
        "error": report.error or None,
        "planned": [
            {"job": task.job, "session": task.session or None, "estimated_tokens": request.most.input}
            | {"request": request.body}
            for task, request in report.planned
        ],
    }


def print_llm_summary(report: "LlmReport", is_dry_run: bool = False) -> None:
    if is_dry_run:
        _print_plan(report)
    if report.collected:
        say(f"Collected {count_of(report.collected, 'result')} from a batch.")
    if report.requests and not report.error:
        tokens = f"{report.input_tokens:,} tokens in, {report.output_tokens:,} out"
        say(f"Sent the model {count_of(report.requests, 'request')}: {tokens}.")
    if report.submitted:
        say(f"Submitted a batch of {count_of(report.submitted, 'request')}. A later run with the model collects it.")


def print_llm_problems(report: "LlmReport") -> None:
    for refusal in dict.fromkeys(report.refused):
        warn(f"The gate refused a draft in {refusal.path}: [{refusal.rule}] {refusal.message}")
    for failure in dict.fromkeys(report.failed):
        where = f" for session {failure.session}" if failure.session else ""
        warn(f"The {failure.job} request{where} failed, and stays pending: {failure.cause}.")
    if report.stopped:
        warn(f"The model's work stopped, and the rest stays pending: {report.stopped}.")
    if report.error:
        say(f"Error: {report.error}", err=True)


def _print_plan(report: "LlmReport") -> None:
    introduced = set()
    for task, request in report.planned:
        if task.job not in introduced:
            introduced.add(task.job)
            say(f"\nEach {task.job} request begins:", bold=True)
            say(request.system, dim=True)
        about = f" for session {task.session}" if task.session else ""
        say(f"\nA {task.job} request{about}, about {request.most.input:,} tokens:", bold=True)
        say(request.user)
    most = [request.most for _, request in report.planned]
    tokens = f"about {sum(m.input for m in most):,} tokens in, at most {sum(m.output for m in most):,} out"
    say(f"\nWould send {count_of(len(most), 'request')}: {tokens}. None was sent.")
