"""Random sequences of rulings, repeats and hand edits leave entries, both index files and the database in agreement."""

import random
import re
from contextlib import nullcontext, suppress
from types import SimpleNamespace

import pytest

from consolidator.actions.hand_edits import follow_hand_edits
from consolidator.actions.remember import remember
from consolidator.actions.undo import undo
from consolidator.app.run import Options, consolidate
from consolidator.check.files import differences
from consolidator.entries import changes
from consolidator.errors import UserError
from consolidator.notes.entry import Wording
from consolidator.store.hand_edits import has_edits_to_follow
from consolidator.store.opening import catch_up
from tests.builders import prompt, spool
from tests.product import in_process

RULES = [
    "Never squash commits.",
    "Always squash commits.",
    "Always lint the ferry module.",
    "テストは必ず先に書いてください。",
]
ACTIONS = [
    "remember",
    "repeat",
    "propose",
    "accept",
    "edit",
    "delete",
    "retire",
    "revive",
    "cover",
    "promote",
    "undo",
    "rebuild",
]


def run(store, paths):
    """The main job, on a store that is open already."""
    app = SimpleNamespace(home=store.home, open=lambda mode: nullcontext(store))
    return consolidate(app, Options(paths, embed=False))


def act(product, store, chance, action, step):
    rule, cwd = chance.choice(RULES), str(product.root / chance.choice("aab"))
    entry = chance.choice(store.entries() or [None])
    if action == "remember":
        remember(store, Wording(rule, ["ferry"]), "", chance.random() < 0.3, [], cwd)
    elif action in ("repeat", "propose"):
        said = prompt(rule, origin="typed" if action == "repeat" else "headless")
        assert run(store, [product.write(f"in/{step}.jsonl", spool([said], f"s{step}", cwd=cwd))]).refused == []
    elif action == "cover":
        product.write("managed/CLAUDE.md", chance.choice(["", f"- {rule}\n"]))
        run(store, [])
    elif action == "undo":
        undo(store)
    elif action == "rebuild":
        catch_up(store, "rebuild")
    elif entry is None:
        return
    elif action == "edit":
        entry.path.write_text(entry.path.read_text() + f"\nRemark {step}.\n")
    elif action == "delete":
        entry.path.unlink()
    elif action in ("accept", "promote"):
        changes.amend(store, entry, action == "accept", Wording(), "user" if action == "promote" else None, [], cwd)
    elif action == "retire":
        changes.retire(store, entry, "enough")
    else:
        changes.revive(store, entry)


def links(product, name):
    indexes = [*product.memory.rglob(name), *(product.root / "notes").rglob(name)]
    return sorted(
        index.parent / target for index in indexes for target in re.findall(r"\]\((.+?)\)", index.read_text())
    )


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 12))])
def test_random_lives(product, seed):
    chance, history = random.Random(seed), []
    product.configure(managed=[product.write("managed/CLAUDE.md", "").parent])
    if seed % 2:
        product.ok("adopt", product.write("notes/MEMORY.md", "# Mine\n").parent, "--user", "--write")
        product.sql("DELETE FROM landings")  # undoing the adoption would take the folder out of the comparison
    for step in range(40):
        history.append(chance.choice(ACTIONS))
        with in_process(product) as store, suppress(UserError):
            act(product, store, chance, history[-1], step)
        with in_process(product) as store:
            if has_edits_to_follow(store):
                follow_hand_edits(store)
            entries = store.entries()
            assert differences(store) == [], history
        assert sorted(e.path for e in entries) == sorted(product.root.rglob("feedback_*.md")), history
        assert links(product, "MEMORY.md") == sorted(e.path for e in entries if e.state == "active"), history
        assert links(product, "OLD-MEMORY.md") == sorted(e.path for e in entries if e.state == "retired"), history
        for entry in entries:
            assert ("OLD-MEMORY.md" in entry.body) == (entry.state == "retired"), history
    assert product.git("status", "--porcelain") == ""
