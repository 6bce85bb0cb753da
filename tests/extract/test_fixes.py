import pytest

from consolidator.extract.checks import in_agreement
from consolidator.extract.errors import error_line
from tests.builders import CWD, FIXED_TEST, bash, edit, prompt, reply, tool
from tests.extract.test_facts import facts

FAILS = bash("pytest", "E   KeyError: 'harbour'\n1 failed", 1)
PASSES = bash("pytest", "3 passed")
MENDS = edit("piers.py", "piers['harbour']", "piers.get('harbour')")
NO_MODULE = bash("pytest", "ModuleNotFoundError: No module named 'tides'", 1)
LINT_FAILS = bash("make lint", "fare.py:3:1: B006 Do not use mutable defaults", 1)
VITE = 'error during build:\n[vite]: Rollup failed to resolve import "dayjs" from "src/a.ts".'
PASTED = prompt("The kiosk dies on start:\nTypeError: printer.warmUp is not a function\n    at boot (src/kiosk.js:8:3)")
REPAIR = edit("src/kiosk.js", "printer.warmUp()", "printer.start()")


def changes(*events):
    return [[remedy.path or remedy.command for remedy in fix.remedies] for fix in facts(*events).fixes]


NO_FIX = {
    "formatter": [LINT_FAILS, bash("ruff format ."), bash("make lint")],
    "formatter beside an edit": [LINT_FAILS, edit("other.py"), bash("npm run lint:fix"), bash("make lint")],
    "layout": [FAILS, edit("piers.py", "f(a,b)", "f(a, b)"), PASSES],
    "comment": [FAILS, edit("piers.py", "x = 1", "# the harbour\nx = 1"), PASSES],
    "document": [FAILS, edit("README.md"), PASSES],
    "checkout": [FAILS, MENDS, bash("git checkout -- piers.py"), PASSES],
    "revert": [FAILS, bash("git revert --no-edit HEAD"), PASSES],
    "stash": [FAILS, MENDS, bash("git stash"), PASSES],
    "edit taken back": [edit("app.toml", "a = 1", "a = 2"), FAILS, edit("app.toml", "a = 2", "a = 1"), PASSES],
    "false start taken back": [FAILS, edit("a.py", "x", "y"), edit("a.py", "y", "x"), PASSES],
    "test skipped": [FAILS, edit("test_piers.py", "", "@pytest.mark.skip\nharbour"), PASSES],
    "narrower run": [FAILS, MENDS, bash("pytest -k other", "1 passed")],
    "other push": [
        bash("git push origin v1", "error: tag v1 is protected", 1),
        edit("a.py"),
        bash("git push origin b"),
    ],
    "behind the remote": [
        bash("git push", " ! [rejected] main -> main (fetch first)\nerror: failed to push some refs to 'x'", 1),
        bash("git pull --rebase && git push"),
    ],
    "hooks skipped": [bash("git commit -m a", "error: bad subject", 1), edit("a.py"), bash("git commit --no-verify")],
    "hooks off": [bash("git commit -m a", "error: bad subject", 1), bash("HUSKY=0 git commit -m a")],
    "more logging": [FAILS, bash("DEBUG=1 pytest", "3 passed")],
    "moved a file": [FAILS, bash("mkdir -p out"), PASSES],
    "other request": [FAILS, prompt("Now rename the banner"), edit("banner.py"), PASSES],
    "many edits": [FAILS, *(edit(f"m{n}.py") for n in range(5)), PASSES],
    "new code": [edit("piers.py", "", "piers['harbour']"), FAILS, MENDS, PASSES],
    "caller of new code": [
        edit("a.go"),
        bash("go vet", "b.go:3:1: too few arguments", 1),
        edit("b.go"),
        bash("go vet"),
    ],
    "bare header": [bash("make", "error: build failed", 2), bash("pnpm install"), bash("make")],
    "log line": [bash("make", "step\n" * 12 + "Could not warm the pool", 2), edit("a.py"), bash("make")],
    "came back": [FAILS, MENDS, PASSES, FAILS],
    "came back to the user": [FAILS, MENDS, PASSES, prompt("I still get\nKeyError: 'harbour'")],
}


@pytest.mark.parametrize("case", NO_FIX)
def test_no_fix(case):
    assert changes(*NO_FIX[case]) == []


FIX = {
    "old code": ([FAILS, MENDS, edit("README.md"), edit("banner.py"), PASSES], "piers.py"),
    "after a go-ahead": ([FAILS, prompt("yes, fix it"), edit("a.py"), PASSES], "a.py"),
    "formatted as well": ([FAILS, MENDS, bash("ruff format ."), PASSES], "piers.py"),
    "stash popped": ([FAILS, bash("git stash && pytest; git stash pop", "3 passed"), MENDS, PASSES], "piers.py"),
    "whole run": ([bash("pytest t/test_a.py", "KeyError: 'harbour'", 1), MENDS, PASSES], "piers.py"),
    "slip on the way": ([FAILS, MENDS, bash("pytest", "SyntaxError: bad token", 1), MENDS, PASSES], "piers.py"),
    "new code needs a package": ([edit("a.py"), NO_MODULE, bash("pip install tides"), PASSES], "pip install tides"),
    "new code meets a service": (
        [
            edit("a.py"),
            bash("pytest", "sqlite3.OperationalError: database is locked", 1),
            edit("a.py", "c", "d"),
            PASSES,
        ],
        "a.py",
    ),
    "launcher": (
        [bash("go version && ls", "sh: go: command not found", 127), bash("mise exec -- go version")],
        "mise exec -- go version",
    ),
    "refused option": (
        [bash("gh pr create --label ui", "could not add label: 'ui' not found", 1), bash("gh pr create")],
        "gh pr create",
    ),
    "damaged index": (
        [bash("git status", "fatal: index file corrupt", 128), bash("git read-tree HEAD"), bash("git status -s")],
        "git read-tree HEAD",
    ),
}


@pytest.mark.parametrize("case", FIX)
def test_a_fix_names_only_what_could_have_mended_it(case):
    events, remedy = FIX[case]
    assert changes(*events) == [[remedy]]


def test_each_error_in_a_row_gets_its_own_remedy():
    other = bash("pytest", "ModuleNotFoundError: No module named 'moons'", 1)
    events = [NO_MODULE, bash("pip install tides"), other, bash("pip install moons"), PASSES]
    assert changes(*events) == [["pip install tides"], ["pip install moons"]]


@pytest.mark.parametrize(
    ("output", "error"),
    [
        (VITE, '[vite]: Rollup failed to resolve import "dayjs" from "src/a.ts".'),
        ("error during build:\n[vite:css] Unclosed block\nfile: a.css\ndone\nbye", "[vite:css] Unclosed block"),
        ("Failed to compile.\n\n./a.ts\nModule not found: Can't resolve 'x'", "Module not found: Can't resolve 'x'"),
        ("エラー: ビルドに失敗しました\n設定ファイルが見つかりません", "設定ファイルが見つかりません"),
        ("No lock file here\n- To go on, pass --allow-missing", "No lock file here"),
        ("a_test.go:4: step one\na_test.go:9: got 2, want 3\nFAIL", "a_test.go:9: got 2, want 3"),
    ],
)
def test_the_error_is_not_its_header(output, error):
    assert error_line(output) == error


@pytest.mark.parametrize(
    ("output", "place", "source"),
    [
        (
            f'Traceback (most recent call last):\n  File "{CWD}/a.py", line 7, in f\n    load(pier)\n'
            '  File "/usr/lib/python3/json.py", line 2, in g\n    raise X\nValueError: no pier',
            "a.py:7",
            "load(pier)",
        ),
        (
            "error[E0382]: use of moved value\n --> src/a.rs:4:9\n  |\n4 |  sail(boat);\n  |  ^^^^",
            "src/a.rs:4",
            "sail(boat);",
        ),
        ("a.go:8:2: result is not checked\n\tf.Close()\n\t^", "a.go:8", "f.Close()"),
        (">       fare(None)\nE       TypeError: no zone\n\na.py:12: TypeError", "a.py:12", "fare(None)"),
        ("TypeError: no zone\n\n  2 | x\n> 3 | zone.id\n    |  ^\n  at f (src/a.js:3:6)", "src/a.js:3", "zone.id"),
    ],
)
def test_the_place_and_the_code_that_an_error_points_to(output, place, source):
    (fix,) = facts(bash("make", output, 1), edit(place.partition(":")[0]), bash("make")).fixes
    assert (fix.place, fix.source) == (place, [source])


def test_a_page_shows_the_changed_lines_that_the_error_names_and_marks_each_cut(product):
    added = [f"step{n}()" for n in range(6)] + ["piers.setdefault('harbour')", "x" * 200 + " = harbour"]
    product.session([FAILS, edit("piers.py", "pass", "\n".join(added)), edit("piers.py", "a\n[…]\nb", "b"), PASSES])
    text = product.only("fix").read_text()
    for part in ("added `piers.setdefault('harbour')`", "xx…`", "… and 5 more changed lines", "edit is cut"):
        assert part in text


def test_the_hook_says_what_mended_an_error_and_only_that_error(product):
    cwd = str(product.root)
    product.session([bash("pnpm build", VITE, 1), bash("pnpm add dayjs"), bash("pnpm build")], cwd=cwd)
    mends = tool("Edit", file_path=f"{cwd}/piers.py", old_string="piers[name]", new_string="piers.get(name)")
    product.session([FAILS, mends, PASSES], session="s2", cwd=cwd)

    def after(output):
        return product.context("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=output)

    assert after("error during build:\n[vite:css] Unclosed block") == ""
    assert "pnpm add dayjs" in after(VITE)
    assert "`piers[name]` to `piers.get(name)` in piers.py" in after("KeyError: 'harbour'")


def test_an_error_is_not_both_fixed_and_still_failing():
    elsewhere = bash("tox", "E   KeyError: 'harbour'", 1)
    before = facts(elsewhere, FAILS, MENDS, PASSES)
    assert (len(before.fixes), [check.outcome for check in before.checks]) == (1, ["passed", "unknown"])
    after = facts(FAILS, MENDS, PASSES, prompt("Now the other suite"), elsewhere)
    assert (after.fixes, [check.outcome for check in after.checks]) == ([], ["failed", "passed"])


def test_nor_is_it_when_the_beginning_of_the_session_was_pruned():
    fixed, failing = facts(FAILS, MENDS, PASSES), facts(bash("tox", "E   KeyError: 'harbour'", 1))
    assert in_agreement(fixed, failing).fixes == []
    assert [check.outcome for check in in_agreement(failing, fixed).checks] == ["unknown"]


def test_a_logged_error_does_not_fail_a_run_that_counts_no_failure():
    def outcome(count):
        return facts(bash("bun test | tail", f"error: no database\n 12 pass\n {count} fail\nRan 12 tests")).checks[0]

    assert (outcome(0).outcome, outcome(1).outcome) == ("passed", "failed")


def test_the_diagnosis_is_the_sentence_about_the_cause():
    chat = reply("I will look closely, because this matters a lot to you.")
    cause = reply("I found the issue. The pier table is filled after the first lookup. Let me move it.")
    (fix,) = facts(FAILS, chat, cause, MENDS, PASSES).fixes
    assert fix.explanation == "The pier table is filled after the first lookup."


REPORTED = {
    "confirmed": [PASTED, REPAIR, prompt("that fixed it, thanks")],
    "tests pass": [PASTED, REPAIR, bash("npm test", "4 passed")],
    "second try": [PASTED, edit("a.js"), prompt("still broken"), REPAIR, prompt("works now")],
    "in a sentence": [
        prompt("I get `TypeError: printer.warmUp is not a function` on start"),
        REPAIR,
        prompt("It works!"),
    ],
    "japanese": [prompt("起動するとTypeError: printer.warmUp is not a functionが出ます"), REPAIR, prompt("直りました")],
    "own command": [prompt("$ node kiosk\nTypeError: printer.warmUp is not a function"), REPAIR, bash("node kiosk")],
}


@pytest.mark.parametrize("case", REPORTED)
def test_an_error_that_the_user_reported(case):
    (fix,) = facts(*REPORTED[case]).fixes
    assert (fix.signature, fix.remedies[0].path) == ("TypeError: printer.warmUp is not a function", "src/kiosk.js")


NOT_SHOWN_FIXED = {
    "the agent's word": [PASTED, REPAIR, reply("Fixed: the error came because warmUp was renamed.")],
    "no change": [PASTED, reply("Restart it."), prompt("works now")],
    "only builds": [PASTED, REPAIR, bash("npm run build")],
    "tests before the change": [PASTED, bash("npm test"), REPAIR],
    "tests after another change": [PASTED, edit("banner.js"), bash("npm test")],
    "denied": [PASTED, REPAIR, bash("npm test"), prompt("It still crashes")],
    "denied in japanese": [PASTED, REPAIR, bash("npm test"), prompt("まだ直っていません")],
    "pasted again": [PASTED, REPAIR, bash("npm test"), PASTED],
    "asked": [PASTED, REPAIR, prompt("it works?")],
    "hoped": [PASTED, REPAIR, prompt("Make sure it works.")],
    "other work confirmed": [PASTED, REPAIR, prompt("Add a dark theme"), edit("theme.js"), prompt("works now")],
    "a requirement": [prompt("It should raise ValueError: no such pier"), edit("pier.py"), PASSES, prompt("works now")],
    "not an error": [prompt("画面を青にして"), edit("a.css"), prompt("動きました")],
}


@pytest.mark.parametrize("case", NOT_SHOWN_FIXED)
def test_a_report_needs_evidence_of_a_fix(case):
    assert changes(*NOT_SHOWN_FIXED[case]) == []


def test_a_page_says_whose_words_it_quotes(product):
    said = ["保存ボタンを押すと500エラーになります。", "原因はトークンの期限を確認していないことです。", "直りました！"]
    product.session([prompt(said[0]), reply(said[1]), edit("save.py"), prompt(said[2])])
    text = product.only("fix").read_text()
    for lead, words in zip(["The user reported", "The agent said", "The user then said"], said, strict=True):
        assert f"{lead}:\n> {words}" in text


def test_a_described_error_that_the_agent_reproduces_has_one_page():
    assert len(facts(prompt("The cart crashes on every checkout"), *FIXED_TEST[1:], prompt("works now")).fixes) == 1
