import tomllib
from pathlib import Path

import pytest

from consolidator.extract.corrections.wording import triggers_from
from consolidator.language.wordlists import language_files, phrase_table
from consolidator.moments import table
from consolidator.moments.actions import moments_after_command, moments_of_command, moments_of_path
from consolidator.moments.inference import infer
from consolidator.notes.parse import parse_note
from consolidator.recall.reminders import Prompt

NEEDED_AT = {
    "always": [
        "Answer in Japanese, but write code comments in English.",
        "If unsure what the user wants, ask instead of guessing.",
        "Show the diff and wait for approval before applying large changes.",
        "回答は簡潔に、結論から述べる。",
        "Tell me when you are unsure.",
        "常に日本語を使う。",
    ],
    "commit": [
        "Do not add Co-Authored-By trailers to commits.",
        "Run the linter before you commit.",
        "When asked to commit, describe why and not what.",
        "コミットメッセージは英語で書く。",
        "Don't commit if the tests fail.",
        "Tests must pass before anything gets committed.",
        "Never commit database dumps.",
        "指示があった場合のみコミットする。",
    ],
    "commit.rewrite": ["Never amend a commit that is already there."],
    "commit.staging": ["Stage changes by file name, never with git add -A."],
    "push": [
        "Only push when I ask.",
        "Never push directly into main.",
        "Never push without being asked.",
        "プッシュする前に必ずテストを実行する。",
        "mainに直接pushしない。",
    ],
    "push.force": ["Never force-push."],
    "pr": ["Keep pull requests under 400 lines.", "Open PRs as drafts.", "PRの説明には背景と確認手順を書く。"],
    "merge": ["Wait for CI to pass before merging."],
    "release.deploy": ["Deploy to staging first and smoke test it.", "本番にデプロイする前に確認を取る。"],
    "finish": [
        "Clean up when you're done.",
        "実装後はビルドを確かめる。",
        "Look for debug prints before you finish.",
        "完了を報告する前に動作を確かめる。",
    ],
    "test.write": ["Mock only external services, never our own modules."],
    "command.ci": [
        "If CI fails, read its log before pushing again.",
        "CIが落ちたらログを読み、再現してからプッシュせよ。",
    ],
    "command.dependency": ["Ask before adding a new dependency."],
    "edit.migration": ["Give every migration a way back."],
    "edit.style": ["Document public functions with a docstring.", "エラーを握りつぶさない。"],
    # These mention an act, and are not needed at it.
    "topic": [
        "If the build breaks, fix it before committing anything else.",
        "Regenerate the client after editing the OpenAPI schema and commit the result.",
        "Commit the transaction before sending the email.",
        "Merge small config objects rather than replacing them.",
        "Release file handles in a finally block.",
        "The commit hash in the footer comes from the build.",
        "Use I/O buffering for large files.",
        "Retry the upload when I have lost the connection.",
        "プッシュ通知は必ずキュー経由で送る。",
        "トランザクションのコミットはサービス層で行う。",
    ],
}


@pytest.mark.parametrize(("moment", "rule"), [(moment, rule) for moment, rules in NEEDED_AT.items() for rule in rules])
def test_a_rule_is_needed_at(moment, rule):
    assert infer(rule).moments == (moment,)


def test_a_rule_about_two_acts_is_needed_at_both():
    assert infer("Don't commit or push without asking.").moments == ("commit", "push")


@pytest.mark.parametrize(
    ("rule", "triggers"),
    [
        ("Use rg instead of grep.", ("grep",)),
        ("Use pnpm, never npm, to install packages.", ("npm",)),
        ("npm ではなく pnpm を使う。", ("npm",)),
        ("Do not edit files under vendor/ by hand.", ("vendor/",)),
        ("List every new setting in .env.example.", (".env.example",)),
        ("Never use `any` in TypeScript.", ("*.ts", "*.tsx")),
        ("Run `make lint` before you push.", ()),
    ],
)
def test_what_a_rule_names_brings_it_up(rule, triggers):
    assert infer(rule).triggers == triggers


def test_keywords_decide_when_the_reminder_does_not():
    assert infer("Say what was wrong.", ("review comments", "PR comments", "bot")).moments == ("review.comments",)
    assert infer("Say what was wrong.", ("review comments", "bot")).moments == ("topic",)


@pytest.mark.parametrize(
    ("command", "acts", "leads_to"),
    [
        ("git -C api commit -m fix", {"commit"}, {"push"}),
        ("git add cart.py", set(), {"commit"}),
        ("git push -u origin cart", {"push"}, {"pr"}),
        ("git push origin main", {"push"}, set()),
        ("git stash push", {"command.stash"}, set()),
        ("git stash list", set(), set()),
        ("git log --grep commit", set(), set()),
        ("git commit --dry-run", set(), set()),
        ("git push origin v1.2.0", {"push", "release"}, set()),
        ("gh -R acme/shop pr create", {"pr"}, {"merge"}),
        ("git tag --list", set(), set()),
        ("git tag v1.2.0", set(), {"release"}),
        ("gh pr checks 12", {"command.ci"}, {"merge"}),
        ("pnpm --filter web run test:e2e", {"test", "test.run", "test.e2e"}, set()),
        ("npm install", set(), set()),
        ("npm install -D zod", {"command.dependency"}, set()),
    ],
)
def test_what_a_command_is_and_what_follows_it(command, acts, leads_to):
    assert moments_of_command(command.split()) == acts
    assert moments_after_command(command.split()) - {"finish"} == leads_to


@pytest.mark.parametrize(
    ("path", "moments"),
    [
        ("src/cart.py", set()),
        ("src/latest_news.py", set()),
        ("web/Cart.test.tsx", {"test", "test.write"}),
        ("README.ja.md", {"docs", "docs.readme"}),
        (".github\\workflows\\ci.yml", {"edit.ci"}),
    ],
)
def test_what_an_edit_is(path, moments):
    assert moments_of_path(path) == {"edit", *moments}


@pytest.mark.parametrize(
    ("text", "moments"),
    [
        ("ok, commit it", {"commit", "push"}),
        ("can you open a draft PR?", {"pr"}),
        ("プルリクを作って", {"pr"}),
        ("don't commit yet", set()),
        ("release the lock earlier", set()),
        ("push通知のバグを直して", set()),
        ("the last commit broke the push notifications", set()),
    ],
)
def test_what_a_prompt_asks_for(text, moments):
    assert Prompt(text).moments - {"finish"} == moments


@pytest.mark.parametrize(
    ("head", "body", "when"),
    [
        ("", "when: commit, Push\n", ["commit", "push"]),
        ("", "**When:** commit push\n", ["commit", "push"]),
        ("when: [edit, test]\n", "", ["edit", "test"]),
        ("metadata:\n  when: always\n", "", ["always"]),
        ("when: [commit, push]  # both\n", "", ["commit", "push"]),
        ("", "when: before committing and pushing\n", ["commit", "push"]),
        ("", "when: pre-commit | pull request\n", ["commit", "pr"]),
        ("", "when: deploy\n", ["release.deploy"]),
        ("", "when：コミット前・プッシュするとき\n", ["commit", "push"]),
        ("", "**When:** you are about to push\n", []),
    ],
)
def test_the_forms_of_a_stated_moment(head, body, when):
    text = f"---\ndescription: Mind the tide\ntype: feedback\n{head}---\n{body}"
    note = parse_note(Path("feedback_tide.md"), "user", text)
    assert (note.when, note.moments) == (when, when or ["topic"])


@pytest.mark.parametrize("value", ["`git push`, `*.sql`", '[git push, "*.sql"]', '"git push", "*.sql"'])
def test_the_forms_of_stated_triggers(value):
    text = f"---\ndescription: Mind the tide\ntype: feedback\n---\ntriggers: {value}\n"
    assert parse_note(Path("feedback_tide.md"), "user", text).triggers == ["git push", "*.sql"]


def test_the_tables_name_only_moments_that_are_explained():
    tables = ("requests", "acts", "subjects", "lookalikes", "names")
    named = {moment for name in tables for moment, _ in phrase_table(f"moment_{name}")}
    for column in ("runs", "edits", "calls", "awaits", "includes", "follows"):
        named |= table.column(column).keys()
    named |= {moment for column in ("includes", "follows") for row in table.column(column).values() for moment in row}
    assert named <= table.column("means").keys()


def test_no_language_file_gives_a_name_twice():
    """Our own reader would silently take one of them. A TOML parser refuses."""
    assert all(tomllib.loads(content.decode()) for content in language_files().values())


@pytest.mark.parametrize(
    ("rule", "triggers"),
    [
        ("Don't commit without running `pnpm lint` first.", ["git commit"]),
        ("Run git pull before pushing.", ["git push"]),
        ("Never run git commit --no-verify.", ["git commit --no-verify"]),
        ("Update the translations of the README in the same commit.", []),
    ],
)
def test_a_saved_rule_gets_the_trigger_of_the_act_at_which_it_is_needed(rule, triggers):
    assert triggers_from(rule) == triggers
