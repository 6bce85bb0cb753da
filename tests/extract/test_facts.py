import pytest

from consolidator.extract.extractor import extract_session
from consolidator.model import Session
from consolidator.observations import Observation, ToolCall
from tests.builders import CWD, FIXED_TEST, bash, edit, interrupt, prompt, reply, spool, tool


def facts(*events):
    observations = [
        Observation(
            "s1", e["kind"], e["time"], CWD, e.get("text", ""), tool=ToolCall(**e["tool"]) if "tool" in e else None
        )
        for e in spool(events)
    ]
    for call in filter(None, (observation.tool for observation in observations)):
        call.status = "error" if call.exit_code else "done"
    return extract_session(Session("s1", "codex", CWD, CWD, CWD), observations)


def entities(*events):
    return {entity.name for entity in facts(*events).entities}


def test_spellings_of_a_technology_are_one_entity():
    assert entities(prompt("Move from postgresql 14 to Postgres 16 on k8s")) == {"PostgreSQL", "Kubernetes"}
    assert entities(prompt("ポスグレとRedisを使う")) == {"PostgreSQL", "Redis"}


def test_everyday_words_are_no_technologies():
    assert entities(prompt("Go ahead and make the rest of it react to a swift click")) == set()


@pytest.mark.parametrize(
    ("event", "expected"),
    [
        (bash("cd api && uv pip install -r dev.txt 'httpx[http2]>=0.27'"), "httpx"),
        (bash("pnpm add -D @types/luxon@3"), "@types/luxon"),
        (edit("app.py", "", "import os\nfrom structlog import get_logger"), "structlog"),
        (edit("package.json", "", '"version": "1.2.0",\n"left-pad": "^1.3.0"'), "left-pad"),
        (edit("go.mod", "", "\tgithub.com/spf13/viper v1.19.0"), "github.com/spf13/viper"),
        (
            bash("apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: src/tax.py\n+x\n*** End Patch\nEOF"),
            "src/tax.py",
        ),
        (bash("cd web && cat > notes/plan.md <<EOF\nit's done; really\nEOF"), "web/notes/plan.md"),
        (bash("npx tsc", "a.ts(1,2): error TS2345: Argument of type 'x'", 2), "TS2345"),
        (prompt("Why does apply_coupon() throw?"), "apply_coupon"),
    ],
)
def test_entities_inside_commands_and_patches(event, expected):
    found = entities(event)
    assert expected in found
    assert not found & {"os", "version", "dev.txt"}


@pytest.mark.parametrize(
    ("said", "noun"),
    [
        (["The tide table is stale.", "Reload the tide table daily.", "Is the tide table cached?"], "tide table"),
        (["配送料の計算を直して", "配送料は税込みです", "配送料を表示して"], "配送料"),
    ],
)
def test_recurring_domain_nouns(said, noun):
    assert entities(*map(prompt, said)) == {noun}


def test_a_busy_session_has_a_dozen_entities():
    said = prompt(
        "Use Redis, Kafka, Docker, nginx, Django, Celery, Terraform with loadFare, saveFare, sortFare, pickFare"
    )
    assert len(entities(said, *(edit(f"src/m{n}.py") for n in range(30)))) == 12


@pytest.mark.parametrize(
    ("said", "title"),
    [
        (["hi", "ok, can you please add retries to the webhook sender?"], "Add retries to the webhook sender"),
        (["```\nTraceback\n```\nWhy does the importer skip depots?"], "Why does the importer skip depots?"),
        (["Revert the fare change from yesterday"], "Revert the fare change from 2026-02-28"),
        (["Add a Today tab"], "Add a “Today” tab"),
        (["じゃあ、送料の計算を直して。急ぎです。"], "送料の計算を直して"),
    ],
)
def test_titles(said, title):
    assert facts(*map(prompt, said)).title == title


def test_a_session_with_no_telling_prompt_is_named_for_its_commit():
    assert facts(prompt("continue"), *FIXED_TEST[1:]).title == "Round the total once"


def test_a_fix_keeps_the_error_and_what_changed():
    (fix,) = facts(*FIXED_TEST).fixes
    assert fix.signature == "ArithmeticError: cannot round # in cart.py"
    assert [(r.path, r.added) for r in fix.remedies] == [("cart.py", ["round(sum(prices))"])]
    assert "rounded before" in fix.explanation


def test_an_install_is_a_fix_and_pipes_do_not_hide_the_failure():
    error = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"
    (fix,) = facts(bash("pytest 2>&1 | tail", error), bash("pip install pyyaml"), bash("uv run pytest -q")).fixes
    assert [remedy.command for remedy in fix.remedies] == ["pip install pyyaml", "uv run pytest -q"]


@pytest.mark.parametrize(
    "events",
    [
        [bash("grep -r fare .", "", 1), edit("a.py"), bash("grep -r fare .", "a.py:fare")],
        [bash("pytets", "pytets: command not found", 127), edit("a.py"), bash("pytest")],
        [bash("pytest", "TimeoutError: flaky", 1), bash("pytest")],
        [bash("pytest", "KeyError: 'a'", 1), edit("a.py"), bash("ruff check")],
        [bash("pytest", "[Request interrupted by user]", 137), edit("a.py"), bash("pytest")],
        [
            edit("fare_test.go"),
            bash("go test", "fare_test.go:3:1: undefined: Fare", 1),
            edit("fare.go"),
            bash("go test"),
        ],
    ],
    ids=["no-match", "typo", "flaky", "other-command", "interrupted", "test-written-first"],
)
def test_no_lesson(events):
    assert facts(*events).fixes == []


def test_a_whole_run_that_passes_clears_a_narrow_failure_but_another_tool_does_not():
    narrow = bash("pytest tests/test_a.py", "KeyError: 'a'", 1)
    assert [check.outcome for check in facts(narrow, bash("pytest")).checks] == ["passed"]
    assert [check.outcome for check in facts(narrow, bash("npm test")).checks] == ["failed", "passed"]


def test_what_was_left_unfinished():
    todos = [{"content": "Write docs", "status": "pending"}, {"content": "Fix it", "status": "completed"}]
    found = facts(*FIXED_TEST, tool("TodoWrite", todos=todos), edit("tax.py"), interrupt())
    assert (found.todos, found.uncommitted, found.ending) == (["Write docs"], ["tax.py"], "interrupted")


def test_commits_and_pull_requests():
    message = 'git commit -q -m "$(cat <<\'EOF\'\nSay "hi" to it\'s owner\n\nBody.\nEOF\n)"'
    found = facts(bash(message), bash("gh pr create --title 'Greet'", "https://example.com/acme/shop/pull/7"))
    assert [commit.subject for commit in found.commits] == ['Say "hi" to it\'s owner']
    assert [(p.url[-6:], p.title) for p in found.pull_requests] == [("pull/7", "Greet")]


@pytest.mark.parametrize(
    ("said", "title", "reason"),
    [
        (
            "ok let's go with NATS instead of Redis because we need acks",
            "Go with NATS instead of Redis",
            "because we need acks",
        ),
        (
            "We decided to keep fares in cents. It avoids rounding.",
            "We decided to keep fares in cents",
            "It avoids rounding.",
        ),
        (
            "再送が必要なので、RedisではなくNATSを使うことにします。",
            "RedisではなくNATSを使うことにします",
            "再送が必要なので",
        ),
        ("Let's go with option 2", "Poll the harbour feed", ""),
    ],
)
def test_decisions(said, title, reason):
    (decision,) = facts(reply("1. Push updates\n2. **Poll the harbour feed** each minute"), prompt(said)).decisions
    assert (decision.title, decision.quote, decision.reason) == (title, said, reason)


@pytest.mark.parametrize(
    "event",
    [
        prompt("Should we go with NATS instead of Redis?"),
        prompt("We haven't decided between NATS and Redis."),
        prompt("let's go with that"),
        prompt("```\nwe decided to drop the cache\n```"),
        prompt("NATSにしようかな"),
        reply("I'll go with NATS instead of Redis because it acks."),
    ],
)
def test_no_decision(event):
    assert facts(prompt("Add a queue"), event).decisions == []


@pytest.mark.parametrize(
    ("command", "output", "signature"),
    [
        (
            "mvn clean test",
            "[ERROR] COMPILATION ERROR :\n[ERROR] /a/B.java:[3,9] cannot find symbol",
            "cannot find symbol",
        ),
        ("./gradlew testDebug", "> Task :a FAILED\ne: /a/B.kt:3:9 Unresolved reference: x", "Unresolved reference: x"),
        ("npx jest", "● Test suite failed to run\n\nCannot find module 'a'", "error: Cannot find module 'a'"),
        ("cargo +nightly test", "thread 'a' panicked at src/a.rs:1:5:\nno fare", "error: no fare"),
        ("docker compose exec -T app pytest", "E   KeyError: 'a'", "KeyError: 'a'"),
        ("pytest", "E   assert 1 == 2\nFAILED t.py::test_sum - assert 1 == 2", "assert # == # in test_sum"),
    ],
)
def test_signatures_across_toolchains(command, output, signature):
    found = facts(bash(command, output, 1), edit("a.txt"), bash(command))
    assert [fix.signature for fix in found.fixes] == [signature]
    assert [check.kind for check in found.checks] == ["test"]


def test_silence_through_a_pipe_is_a_pass():
    command = "npx tsc --noEmit 2>&1 | head -20"
    found = facts(bash(command, "a.ts(1,2): error TS2322: Wrong type"), edit("a.ts"), bash(command))
    assert (len(found.fixes), found.checks[0].outcome) == (1, "passed")


@pytest.mark.parametrize(
    "mending",
    [[bash("python3 - <<X\nPath('a.py').write_text('')\nX"), bash("make")], [bash("CC=clang make")]],
)
def test_a_script_or_a_variable_is_a_remedy(mending):
    assert len(facts(bash("make", "a.c:1:1: error: no fare", 2), *mending).fixes) == 1


@pytest.mark.parametrize(
    ("said", "count"),
    [
        ("NATS instead of Redis because we need replay.", 1),
        ("We're using Postgres instead of MySQL because of JSONB.", 1),
        ("キューはSQSにします。運用が楽なので。", 1),
        ("Let's go with NATS for events. We decided to keep fares in cents.", 2),
        ("I picked up a weird error in the payment logs.", 0),
        ("Let's switch to the main branch and pull.", 0),
        ("We agreed to meet the client on Friday.", 0),
    ],
)
def test_weak_cues_need_a_technology_an_alternative_or_a_reason(said, count):
    assert len(facts(prompt(said)).decisions) == count
