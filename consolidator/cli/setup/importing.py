"""Imports the past sessions, and opens the best proposals for review."""

from contextlib import ExitStack
from typing import Any

from consolidator.app.run import Options, Report, consolidate
from consolidator.cli.context import app
from consolidator.cli.review_screen import Screen
from consolidator.cli.run import print_report, progress_bar, report_json
from consolidator.cli.setup.dialog import Dialog
from consolidator.review.queue import review_queue
from consolidator.store.store import Store
from consolidator.text.prose import count_of
from consolidator.workers import available_cores

_PROPOSALS_SHOWN = 5


def import_sessions(dialog: Dialog, with_model: bool = False) -> dict[str, Any]:
    """Returns what `run --json` prints, if `dialog` prints nothing."""
    fields: dict[str, Any] = {}
    with ExitStack() as waiting:

        def show(report: Report, store: Store) -> None:
            waiting.close()
            if dialog.prints:
                print_report(report, store, dry_run=False, as_json=False)
            else:
                fields.update(report_json(report, store, dry_run=False))

        if with_model:
            waiting.enter_context(dialog.working("The model is reading. Ctrl-C leaves the rest for later"))
        on_progress = None if with_model else progress_bar(waiting)
        consolidate(app(), Options(cores=available_cores(), llm=with_model, on_progress=on_progress, on_landed=show))
    return fields


def review_best(dialog: Dialog) -> int:
    """Returns how many proposals still wait."""
    with app().open("read") as store:
        proposals, projects = [item for item in review_queue(store) if item.type == "proposal"], store.projects()
    if not proposals or not dialog.asks:
        return len(proposals)
    dialog.heading("Review")
    dialog.explain("No agent is given a proposed rule until you accept it. The best come first, and q moves on.")
    Screen(proposals[:_PROPOSALS_SHOWN], projects).go_through(_PROPOSALS_SHOWN)
    with app().open("read") as store:
        left = sum(item.type == "proposal" for item in review_queue(store))
    if left:
        dialog.line(f"\n{count_of(left, 'proposal')} left for `consolidator review`.")
    return left
