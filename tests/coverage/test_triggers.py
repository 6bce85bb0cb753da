from pathlib import Path

import pytest

from consolidator.coverage.triggers import narrowing, trigger_of
from consolidator.model import Note

LOG = "Put the request id in every log line."
LOG_JA = "ログには必ずリクエストIDを含める。"
MOCK = "Never mock the clock with a global patch."


def limit(reminder, head, keywords=()):
    head = head if head.startswith(("paths", "description", "when_to_use")) else f"description: {head}"
    entry = Note(Path("entry.md"), "", "feedback", reminder=reminder, keywords=list(keywords))
    return narrowing(trigger_of(f"---\nname: rules\n{head}\n---\n"), entry)


@pytest.mark.parametrize(
    ("reminder", "head"),
    [
        (LOG, "Logging conventions."),
        (LOG, "Company-wide logging rules. Use whenever you add or change logging in any service."),
        (LOG, "How we log, in all languages"),
        (LOG, "Use when writing, reviewing or debugging log statements"),
        (LOG, "Use when writing or reviewing code."),
        (LOG, "Use when adding tracing, metrics or logging"),
        (LOG, "Use when adding error handling or logging"),
        (LOG, "Logging standards for all services, including levels and redaction"),
        (LOG, "Logging across the whole codebase: levels, structured fields and redaction"),
        (LOG, "Use only when working on logging"),
        (LOG, "Engineering conventions for our team"),
        (LOG, "Use this skill when the user asks to add logging."),
        (LOG, "description: >\n  Logging rules for\n  every project\npaths: '**/*'"),
        (LOG, "ログ出力の規約。ログを追加・変更するときに使う。"),
        (LOG_JA, "全サービス共通のログ規約"),
        (LOG_JA, "ログやメトリクスを書くときに発火する。"),
        (LOG_JA, "ログと通知に関する社内の規約。ログを書くとき、または警告に対応するときに使う。"),
        (LOG_JA, "Logging conventions"),
        (MOCK, "Use when writing, changing or running tests"),
        ("Never force-push a shared branch.", "Git workflow. Use when committing, branching or pushing."),
        ("Lint before committing or pushing.", "Use before committing, pushing or tagging."),
        ("Build paths with pathlib.", "Use when writing Python or managing its packages."),
        ("Give every goroutine a way to stop.", "Go style. Use when writing or reviewing Go code."),
        ("Paginate every list endpoint.", "Use when designing, calling or changing an HTTP endpoint."),
        ("In the ticketing service, log the fare id.", "Logging rules for the ticketing service only"),
        ("発券サービスのログには運賃IDを含める。", "発券サービスのログを書くときに使う。"),
        ("Never edit files under berths/ by hand.", "paths: berths/**"),
    ],
)
def test_a_trigger_that_takes_in_the_whole_entry(reminder, head):
    assert limit(reminder, head) == ""


@pytest.mark.parametrize(
    ("reminder", "head"),
    [
        (LOG, "Logging conventions for the ticketing service."),
        (LOG, "Ticketing logging"),
        (LOG, "How Seagull writes its logs"),
        (LOG, "Logging rules. Maintained for the harbour crew."),
        (LOG, "Logging rules (kiosk)"),
        (LOG, "Logging rules, kiosk"),
        (LOG, "Rules for the logging service"),
        (LOG, "Logging rules of the IT team"),
        (LOG, "Use when adding logs or metrics to the kiosk"),
        (LOG, "Use when adding logs or metrics in tests"),
        (LOG, "Use when changing kiosk metrics and logs"),
        (LOG, "Use when writing or reviewing kiosk logging"),
        (LOG, "Use when writing or changing billing logs"),
        (LOG, "In the kiosk, when adding logs or metrics"),
        (LOG, "Logging in Go"),
        (LOG, "Use when adding logs or writing Python"),
        (LOG, "Logging in Elixir and Erlang"),
        (LOG, "Use when editing logging in *.tsx files"),
        (LOG, "Use for logging under apps/kiosk"),
        (LOG, "Use when reviewing logging"),
        (LOG, "Use when migrating to structured logging"),
        (LOG, "Use for audit logs"),
        (LOG, "Rules for request logging"),
        (LOG, "Logging and alerting, payments side"),
        (LOG, "Logging rules: kiosk, gates and ticketing"),
        (LOG_JA, "ログとメトリクスの移行手順"),
        (LOG, "Use when logging during an incident"),
        (LOG, "Use when writing tests"),
        (LOG, "Logging everywhere, but not in tests"),
        (LOG, "Logging for all services in the payments group"),
        (LOG, "Logging for all payment services"),
        (LOG, "description: Logging rules\nwhen_to_use: |\n  When adding logs\n  to the kiosk"),
        (LOG, "description: Logging rules\npaths:\n  - kiosk/**"),
        (LOG_JA, "発券サービスのログ規約"),
        (LOG_JA, "さくらチーム向けのログの書き方"),
        (LOG_JA, "発券で、ログやメトリクスを追加するとき"),
        (LOG_JA, "ログやメトリクスを発券画面に追加するとき"),
        (LOG_JA, "発券のメトリクスやログを書くとき"),
        (LOG_JA, "Goでログを書くときに使う。"),
        (LOG_JA, "障害調査でログを読むとき"),
        (LOG_JA, "ログの規約（バッチ処理）"),
        (LOG_JA, "監査ログの規約"),
        (LOG_JA, "テスト以外でログを書くとき"),
        (MOCK, "Use when writing end-to-end tests"),
        (MOCK, "Use when running tests"),
        ("Lint before committing or pushing.", "Use before pushing"),
        ("Write comments in English in code, tests and docs.", "Use when writing tests"),
        ("Reply in Japanese.", "Use when writing code"),
        ("Keep functions short.", "Use when writing Python"),
        ("Pin versions with pip and npm.", "Python conventions"),
    ],
)
def test_a_trigger_that_leaves_some_of_it_out(reminder, head):
    assert limit(reminder, head)


def test_keywords_tell_the_subject_but_never_narrow_the_entry():
    assert not limit("Freeze the clock.", "Testing rules", ["flaky test", "fixture", "clock"])
    assert limit("Freeze the clock.", "Testing rules", ["clock", "time", "test"])
    assert limit("Freeze the clock everywhere.", "Testing rules", ["flaky test", "fixture"])
    assert limit(LOG, "Logging rules for the kiosk", ["kiosk", "logging"])
    assert limit(LOG, "Python logging", ["python", "logging"])
