"""`exclude_projects` and `ignore_paths` hold under every name that the file system gives a path."""

import json

import pytest

from tests.builders import bash, claude, edit, prompt, reply, spool, tool
from tests.fake_secrets import noise
from tests.mcp_client import connected

MARKER = noise(24, seed=99)


def link(product, name, target):
    (product.root / name).parent.mkdir(parents=True, exist_ok=True)
    (product.root / name).symlink_to(product.root / target)


@pytest.mark.parametrize(
    ("linked", "target", "entry", "cwd"),
    [
        ("clients", "disk", "~/clients/bank", "disk/bank"),
        ("clients", "disk", "~/disk/bank", "clients/bank/src"),
        ("clients", "disk", "~/clients/ba*", "disk/bank/src"),
        ("clients/money", "disk/bank", "~/clients", "disk/bank"),
        ("clients/money", "disk/bank", "~/clients/*", "disk/bank"),
        ("clients/money", "disk/bank", "~/disk/blog/../bank/", "clients/money"),
    ],
)
def test_a_project_is_excluded_through_a_link(product, linked, target, entry, cwd):
    for name in ("disk/bank/src/a", "disk/blog/a"):
        product.write(name, "")
    product.configure(f'exclude_projects = ["{entry}"]')
    product.context("UserPromptSubmit", prompt="Tidy the blog", cwd=str(product.root / "disk/blog"))
    link(product, linked, target)  # after the hook has compiled its settings
    product.context("UserPromptSubmit", prompt=MARKER, cwd=str(product.root / cwd))
    assert product.holders_of(MARKER) == []
    product.run(product.home / "spool", claude([prompt(MARKER)], cwd=str(product.root / cwd)))
    assert product.prompts() == ["Tidy the blog"]


def test_case_and_separators_count_as_on_the_file_system(product):
    product.write("Bank/a", "")
    has_case = not (product.root / "bank").exists()
    product.configure("exclude_projects = ['c:/clients/bank', 'D:\\Work\\', '~/Bank']")
    folders = ["C:\\Clients\\Bank\\src", "d:/work/a", "C:\\Clients\\Banking", str(product.root / "bank")]
    product.run(*(spool([prompt(f"Task {at}")], f"s{at}", cwd=cwd) for at, cwd in enumerate(folders)))
    assert sorted(product.prompts()) == (["Task 2", "Task 3"] if has_case else ["Task 2"])


@pytest.mark.parametrize(
    ("linked", "target", "pattern", "read"),
    [
        ("shop/settings.txt", "disk/.env", "*.db", "shop/settings.txt"),
        ("shop/data", "disk", "~/disk/", "shop/data/list.csv"),
        ("shop/customers", "disk", "/customers/", "disk/list.csv"),
        ("shop/var/customers", "disk", "var/customers/*.csv", "disk/list.csv"),
        ("private", "disk", "~/private/", "disk/list.csv"),
        (".ssh", "disk", "*.db", "disk/list.csv"),
    ],
)
def test_a_path_is_ignored_through_a_link(product, linked, target, pattern, read):
    for name in ("disk/.env", "disk/list.csv", "shop/app.py"):
        product.write(name, "")
    link(product, linked, target)
    product.configure(f'ignore_paths = ["{pattern}"]')
    shop, path = str(product.root / "shop"), str(product.root / read)
    call = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": MARKER}
    product.context("PostToolUse", cwd=shop, **call)
    events = [tool("Read", MARKER, file_path=path), bash(f"cat ../{read}", MARKER), bash("cat app.py", "import ferry")]
    product.session(events, cwd=shop)
    assert product.holders_of(MARKER) == []
    assert product.holders_of("import ferry")


@pytest.mark.parametrize("pattern", ["C:\\Shop\\Customers\\", "c:/shop/customers/", "/customers/", "customers\\a.csv"])
def test_a_windows_path_is_ignored_in_any_spelling(product, pattern):
    product.configure(f"ignore_paths = ['{pattern}']")
    reads = [
        tool("Read", text, file_path=f"c:\\SHOP\\{name}\\a.csv")
        for text, name in [(MARKER, "customers"), ("tides", "src")]
    ]
    product.session(reads, cwd="C:\\Shop")
    assert product.holders_of(MARKER) == []
    assert product.holders_of("tides")


def test_an_excluded_project_keeps_its_rules_and_gets_no_handoff(product):
    shop = product.root
    product.session(
        [prompt("Add partial refunds"), edit(f"{shop}/a.py"), reply("Refunds are half done.")], cwd=str(shop)
    )
    product.remember("Check the tide table first.", cwd=shop)
    assert "refunds" in product.context("SessionStart", cwd=str(shop))
    product.context("UserPromptSubmit", session_id="waiting", prompt="Test the refunds", cwd=str(shop))

    product.configure(f"exclude_projects = [{json.dumps(str(shop))}]")
    with connected(product) as agent:
        told = [product.context("SessionStart", cwd=str(shop)), agent.ok("handoff")]
    assert [("tide table" in text, "refunds" in text.lower()) for text in told] == [(True, False)] * 2
