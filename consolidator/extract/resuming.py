"""Joins the facts of a session's pruned beginning to those of what has happened in it since."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TypeVar

from consolidator.extract.facts import SessionFacts

T = TypeVar("T")


def resumed(earlier: SessionFacts | None, later: SessionFacts | None) -> SessionFacts | None:
    if earlier is None or later is None:
        return earlier or later
    return replace(
        later,
        title=earlier.title,
        start=earlier.start,
        prompts=earlier.prompts + later.prompts,
        events=earlier.events + later.events,
        asked=earlier.asked + later.asked[:1],
        closing=later.closing or earlier.closing,
        todos=later.todos or earlier.todos,
        files=_joined(earlier.files, later.files, lambda file: file.path),
        commits=earlier.commits + later.commits,
        pull_requests=_joined(earlier.pull_requests, later.pull_requests, lambda request: request.url),
        checks=_joined(earlier.checks, later.checks, lambda check: check.command),
        entities=_joined(earlier.entities, later.entities, lambda entity: entity.name.lower()),
        fixes=earlier.fixes + later.fixes,
        decisions=earlier.decisions + later.decisions,
        corrections=earlier.corrections + later.corrections,
    )


def _joined(earlier: list[T], later: list[T], key: Callable[[T], Hashable]) -> list[T]:
    return list({key(item): item for item in (*earlier, *later)}.values())
