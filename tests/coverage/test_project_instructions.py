import pytest

from consolidator.clients import find_client
from consolidator.instructions import opposing_instruction
from consolidator.instructions.files import instruction_files
from consolidator.instructions.project import LoadedRules
from consolidator.store.records import Project
from tests.product import in_process

TABS = "- Always indent with tabs.\n"


@pytest.fixture
def checkout(product):
    (product.root / "ferry").mkdir()
    return product.root / "ferry"


def opposed(product, checkout, reminder, scope="ferry"):
    with in_process(product) as store:
        store.records.projects = lambda: [Project("ferry", folders=[str(checkout), str(checkout / "gone")])]
        return opposing_instruction(store, scope, reminder)


def loaded(checkout, client):
    files = instruction_files(checkout, find_client(client))
    return [file.path.relative_to(checkout).as_posix() for file in files if not file.is_conditional]


def test_each_client_loads_its_own_files(product, checkout):
    product.write("ferry/AGENTS.md", TABS)
    assert loaded(checkout, "claude-code") == ["AGENTS.md"]
    for name in [
        "CLAUDE.md",
        "CLAUDE.local.md",
        "GEMINI.md",
        ".claude/rules/a/b.md",
        ".cursorrules",
        ".cursor/rules/asked.mdc",
    ]:
        product.write(f"ferry/{name}", TABS)
    product.write("ferry/.claude/rules/deck.md", f"---\npaths:\n  - deck/**\n---\n{TABS}")
    product.write("ferry/.cursor/rules/all.mdc", f"---\nglobs:\nalwaysApply: true\n---\n{TABS}")
    assert loaded(checkout, "claude-code") == ["CLAUDE.md", "CLAUDE.local.md", ".claude/rules/a/b.md"]
    assert loaded(checkout, "cursor") == ["AGENTS.md", ".cursorrules", ".cursor/rules/all.mdc"]
    assert loaded(checkout, "gemini-cli") == ["GEMINI.md"]
    assert loaded(checkout, "codex") == loaded(checkout, "opencode") == ["AGENTS.md"]
    product.write("ferry/AGENTS.override.md", "")
    assert loaded(checkout, "codex") == loaded(checkout, "pi") == ["AGENTS.override.md"]


def test_imports_count_only_in_prose_and_inside_the_checkout(product, checkout):
    outside = product.write("outside.md", TABS)
    (checkout / "link.md").symlink_to(outside)
    for name in ("docs/b.md", "code.md", "fenced.md", "hidden.md"):
        product.write(f"ferry/{name}", TABS)
    product.write("ferry/docs/a.md", "@b.md @../CLAUDE.md")
    text = "See @docs/a.md and `@code.md`\n```\n@fenced.md\n```\n<!-- @hidden.md -->\n@../outside.md @link.md @docs @no"
    product.write("ferry/CLAUDE.md", text)
    assert loaded(checkout, "claude-code") == ["CLAUDE.md", "docs/a.md", "docs/b.md"]
    assert loaded(checkout, "opencode") == ["CLAUDE.md"]


@pytest.mark.parametrize(
    ("text", "reminder", "is_opposed"),
    [
        (TABS, "Never indent with tabs.", True),
        (f"## When editing code\n{TABS}", "Indent with spaces.", True),
        ("## Never\n- Push to main\n", "Push to main.", True),
        ("- インデントはタブを使うこと。\n", "インデントはスペースを使う。", True),
        ("## Never\n- Push to main\n", "Never push to main.", False),
        (f"## In deck/\n{TABS}", "Indent the kiosk with spaces.", False),
        (f"## Deprecated\n{TABS}", "Never indent with tabs.", False),
        (f"<!--\n{TABS}-->", "Never indent with tabs.", False),
        ("- Use pnpm.\n- We publish to npm.\n", "Use pnpm.", False),
        (TABS, "Moor twice.", False),
    ],
)
def test_only_a_statement_in_force_is_opposed(product, checkout, text, reminder, is_opposed):
    product.write("ferry/GEMINI.md", text)
    assert bool(opposed(product, checkout, reminder)) == is_opposed


def test_the_opposed_statement_is_named_with_its_file(product, checkout):
    path = product.write("ferry/CLAUDE.md", f"- Moor twice.\n{TABS}")
    assert opposed(product, checkout, "Never indent with tabs.") == f"{path}: “Always indent with tabs.”"
    assert opposed(product, checkout, "Never indent with tabs.", "another") == ""


@pytest.mark.parametrize(
    ("text", "reminder", "is_stated"),
    [
        ("- Use pnpm, never npm.", "Use pnpm, never npm.", True),
        ("## Tools\n- Always use `pnpm` instead of `npm`.", "Use pnpm, not npm.", True),
        ("- Never push to main, open a pull request.", "Do not push to main.", True),
        ("- コミットメッセージは英語で書くこと。", "コミットメッセージは英語で書く。", True),
        ("- Never push to main.", "Never push to main, open a pull request.", False),
        ("- In the kiosk, use pnpm, never npm.", "Use pnpm, never npm.", False),
        ("- Use pnpm, never npm, except in the kiosk.", "Use pnpm, never npm.", False),
        ("- Always use pnpm instead of npm. Exception: the kiosk.", "Use pnpm, not npm.", False),
        ("- Use npm, never pnpm.", "Use pnpm, never npm.", False),
        ("- ~~Use pnpm, never npm.~~", "Use pnpm, never npm.", False),
        ("---\npaths: deck/**\n---\n- Use pnpm, never npm.", "Use pnpm, never npm.", False),
    ],
)
def test_a_file_states_a_rule_only_if_it_says_all_of_it(product, checkout, text, reminder, is_stated):
    product.write("ferry/.claude/rules/tools.md", text + "\n")
    assert LoadedRules(instruction_files(checkout, find_client("claude-code"))).state(reminder) == is_stated
