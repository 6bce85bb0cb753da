"""What the report says of each proposal: why it was picked, and the commands that rule on it."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from consolidator.home.commands import typed_command
from consolidator.model import Note
from consolidator.review.items import Item
from consolidator.review.proposals import Proposal
from consolidator.review.queue import review_queue
from consolidator.store.store import Store


class Command(NamedTuple):
    """A line for a POSIX shell."""

    label: str
    line: str
    hint: str = ""


@dataclass(frozen=True)
class Waiting:
    """A proposal's item in the review queue."""

    place: int
    why: list[str]
    opposes: list[Note]
    commands: list[Command]


def waiting_proposals(store: Store) -> dict[Path, Waiting]:
    review = f"{typed_command(store.home)} review"
    return {
        item.entry.path: Waiting(place, item.why, item.opposes, _commands(review, item, store))
        for place, item in enumerate(review_queue(store, [Proposal]))
    }


def _commands(review: str, item: Item, store: Store) -> list[Command]:
    accept, hints = ["--accept", item.id], []
    # Left empty, the gate refuses them: the user's sentence does not stand alone, and must not become a rule unread.
    if not item.entry.reminder:
        accept += ["--reminder", ""]
        hints.append("Write the rule, as one sentence, between the quotes after `--reminder`.")
    if not item.entry.keywords:
        accept += ["--keywords", ""]
        hints.append("Write the words that should bring it up between the quotes after `--keywords`.")
    for opposed in item.opposes:
        accept.append(f"--replace={store.folders.key(opposed.path)}")
    if item.opposes:
        hints.append("This also retires what it opposes.")
    return [
        Command("Accept", f"{review} {shlex.join(accept)}", " ".join(hints)),
        Command("Reject", f"{review} --reject {item.id}"),
    ]
