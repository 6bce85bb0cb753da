import json
from datetime import date

import pytest

from tests.builders import prompt, spool
from tests.faults.injected import STARTED, clock, event, no_new_process, together
from tests.scripted_model import NOTHING, ScriptedModel, message

either_way = pytest.mark.parametrize("days", [-400, 400])


@either_way
def test_the_backup_is_renewed(product, days):
    product.session([prompt("Moor the boat")])
    product.session([prompt("Paint the pier")], session="s2")
    assert "ledger.sqlite3.zst" not in product.holders_of("Paint the pier")
    product.ok("run", fault=clock(days=days))
    assert "ledger.sqlite3.zst" in product.holders_of("Paint the pier")


@either_way
def test_a_cooldown_ends_and_no_event_is_lost(product, days):
    product.remember("Check the ferry twice.", "--user")
    ask = event(product, "UserPromptSubmit", prompt="Is the ferry in the harbour?")
    shown = ["twice" in product.fork_hook(ask, clock(days=shift)).wait().stdout for shift in (0, 0, days, days)]
    assert shown == [True, False, True, False]
    product.ok("run")
    assert len(product.prompts()) == 4
    product.ok("check")


@either_way
def test_events_from_before_a_jump_start_a_run(product, days):
    product.configure(run_at_end=True)
    stop = event(product, "Stop", last_assistant_message="Done.")
    faults = [together(clock(days=shift), no_new_process) for shift in (0, 0, days)]
    assert [product.fork_hook(stop, fault).wait().stderr for fault in faults] == ["", "", f"{STARTED}\n"]


@either_way
def test_a_grant_does_not_outlive_a_jump(product, days):
    product.configure('[gate]\nmode = "strict"')
    path = product.memory / "user/feedback_moor.md"
    text = "---\nname: moor\ntype: feedback\n---\n\nreminder: Moor twice.\nkeywords: mooring\n"
    write = event(product, "PreToolUse", tool_name="Write", tool_input={"file_path": str(path), "content": text})
    product.ok("grant", path)
    assert "needs a grant" in product.fork_hook(write, clock(days=days)).wait().stdout
    product.ok("run", fault=clock(days=days))
    assert "needs a grant" in product.fork_hook(write).wait().stdout


@pytest.fixture
def pruned(product):
    product.configure("[retention]\nobservation_days = 30")
    product.session([prompt("Moor the boat")], day=date.today().isoformat())
    return lambda *days: [product.json("run", fault=clock(days=day))["pruned"] for day in days]


def test_a_jump_that_is_put_right_prunes_nothing(product, pruned):
    assert "pruning waits" in product.ok("run", fault=clock(days=400)).stderr
    assert pruned(400, 401, 0, -400, 0, 1) == [0] * 6
    assert product.prompts() == ["Moor the boat"]


@pytest.mark.parametrize("days", [(60, 61, 64), (20, 40, 60), (6, 26, 32)], ids=["holiday", "rare runs", "mixed"])
def test_time_that_really_passed_is_believed(pruned, days):
    assert pruned(*days) == [0, 0, 1]


def test_a_jump_and_back_does_not_renew_the_daily_cap(product):
    product.run([record for n in range(9) for record in spool([prompt(f"Add pier {n}")], f"s{n}")])
    with ScriptedModel(product) as model:
        size = model.run("--dry-run")["planned"][0]["estimated_tokens"]
        model.configure(reply_tokens=100, daily_tokens=size + 150)
        model.script = lambda asked: message(json.dumps(NOTHING["draft"]), usage=(size, 100))
        requests = []
        for shift in (0, 400, 0, -400, 0):
            product.fault = clock(days=shift)
            requests.append(model.run()["requests"])
        model.shutdown()
    assert requests == [1, 1, 0, 1, 0]
