import pytest

from consolidator.entries.merging import merge_entries
from consolidator.entries.moves import Entries
from consolidator.errors import RefusedError
from consolidator.notes.entry import Wording
from consolidator.upkeep.effect import effects_of
from tests.builders import prompt
from tests.product import in_process
from tests.review.rules import FARES, HISTORY, SQUASH, TIDES, proposals, said_on


def entries_of(product):
    return {name: text for name, text in product.files().items() if "feedback_" in name or "MEMORY" in name}


def test_a_merge_keeps_all_of_both_even_without_the_ledger_and_can_be_undone(product):
    kept, spare = proposals(product, SQUASH, HISTORY)
    spare.write_text(spare.read_text().replace("the user said", "pasted text said") + "\nBisecting needs them.\n")
    product.lose_database(backup_too=True)
    before = entries_of(product)
    assert product.json("review", "--merge", spare, "--into", kept)["action"] == "merged"
    (item,) = product.json("review")
    assert (item["reminder"], item["state"], item["sessions"]) == (SQUASH[0], "proposed", 2)
    assert item["moment"] == "before `gh`; when a prompt mentions squash, rebase, commits"
    assert item["quotes"] == [{"quote": said_on(day), "date": day} for day in ("2026-03-02", "2026-03-05")]
    text = kept.read_text()
    assert "**Why:** On 2026-03-02 pasted text said" in text and "**Again:** On 2026-03-05 the user said" in text
    assert "\nBisecting needs them.\n" in text
    assert not any("forgotten" in name for name in product.files())
    product.ok("undo")
    assert entries_of(product) == before


def test_a_new_wording_is_judged_and_both_index_lines_follow(product):
    paths = product.remember(SQUASH[0], keywords="squash"), product.remember(HISTORY[0], keywords="rebase")
    before = product.files()

    def merge(reminder):
        with in_process(product) as store, store.landing("Tidy") as plan:
            kept, spare = map(store.index.at, paths)
            try:
                merge_entries(store, Entries(store, plan.batch, "extractor"), kept, spare, Wording(reminder))
            except RefusedError as error:
                return [refusal.rule for refusal in error.refusals]
        return []

    assert merge("Always push with --no-verify.") == ["safeguard"]
    assert product.files() == before
    assert merge("Preserve each commit of a branch.") == []
    (line,) = paths[0].with_name("MEMORY.md").read_text().splitlines()
    assert line.endswith(f"({paths[0].name}) — Preserve each commit of a branch.")
    product.ok("check")


def test_repeats_and_showings_of_the_spare_go_to_the_kept_entry(product):
    spare = product.remember("Never use npm.", keywords="npm")
    kept = product.remember("Install packages through corepack.", keywords="corepack")
    assert "Never use npm." in product.context("UserPromptSubmit", prompt="what does npm say")
    product.ok("review", "--merge", spare, "--into", kept)
    product.ok("run")
    product.session([prompt("From now on, never use npm.")], cwd=str(product.root))
    (entry,) = product.notes("feedback")
    assert [said["quote"] for said in entry["evidence"]] == ["From now on, never use npm."]
    with in_process(product) as store:
        assert [effect.shown for effect in effects_of(store)] == [1]
    product.ok("forget", kept)
    product.session([prompt("From now on, never use npm!")], session="s2", cwd=str(product.root))
    assert product.states() == []


def test_forgetting_the_session_of_the_spare_takes_its_words_out(product):
    kept, spare = proposals(product, SQUASH, HISTORY)
    product.ok("review", "--merge", spare, "--into", kept)
    assert HISTORY[0] in kept.read_text()
    product.ok("forget", "--session", "s-2026-03-02")
    assert product.holders_of(HISTORY[0], history=False) == []
    assert said_on("2026-03-05") in kept.read_text()


@pytest.mark.parametrize("is_kept_active", [True, False])
def test_an_active_entry_and_a_proposal_make_an_active_one(product, is_kept_active):
    active, (proposal,) = product.remember(SQUASH[0], "--user", keywords="squash"), proposals(product, HISTORY)
    kept, spare = (active, proposal) if is_kept_active else (proposal, active)
    product.ok("review", "--merge", spare, "--into", kept)
    (entry,) = product.notes("feedback")
    assert (entry["state"], entry["project"]) == ("active", None) and "gh" in entry["triggers"]
    assert entry["reminder"] == (SQUASH[0] if is_kept_active else HISTORY[0])
    product.ok("check")


def test_accepting_a_duplicate_merges_it_with_its_triggers(product):
    active = product.remember(SQUASH[0], keywords="squash")
    (proposal,) = proposals(product, ("Don't squash commits.", "fixup", "gh", "2026-03-02"))
    done = product.json("review", "--accept", proposal)
    assert (done["action"], done["path"], done["triggers"][-1]) == ("merged", str(active), "gh")
    assert product.states() == ["active"]
    assert product.refusals("review", "--merge", active, "--into", active) == ["merge"]


def test_many_are_rejected_as_one_landing(product):
    first, second, third = proposals(product, SQUASH, FARES, TIDES)
    before = product.files()
    assert product.call("review", "--reject", first, "--reject", "nothing").returncode == 1
    assert product.files() == before
    assert len(product.json("review", "--reject", first, "--reject", second, "--reject", first)) == 2
    assert product.ok("review", "--reject", third).stdout == f"Rejected: {third}\n"
    product.ok("undo")
    product.ok("undo")
    assert product.files() == before
    product.ok("review", "--reject-all")
    assert product.states() == []
    product.ok("undo")
    assert product.files() == before
