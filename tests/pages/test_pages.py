import random
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

from tests.builders import DECIDED_QUEUE, FIXED_TEST, bash, claude, codex, edit, jsonl, prompt, reply, spool
from tests.product import FIXTURES, REAL, needs_real_sessions


def broken_links(product):
    return [
        (name, target)
        for name, text in product.files().items()
        for target in re.findall(r"\]\(([^):]+\.md)\)", text)
        if not (product.memory / name).parent.joinpath(unquote(target)).exists()
    ]


def test_the_wiki_of_two_sessions(product):
    product.run(claude(FIXED_TEST), codex(DECIDED_QUEUE, day="2026-03-02"))
    pages = {
        name.removeprefix("projects/shop/"): text for name, text in product.files().items() if name.endswith(".md")
    }
    session = pages["sessions/2026-03-01-the-cart-total-is-one-cent-short-on-postgres.md"]
    for part in (
        "> The cart total",
        "`cart.py`",
        "`1a2b3c4`",
        "`pytest -q` passed, after 1 failure",
        "Agent: “The total is now",
    ):
        assert part in session
    assert (
        "**Reason:** “because we need at-least-once delivery”"
        in pages["decisions/2026-03-02-go-with-nats-instead-of-redis.md"]
    )
    assert pages["topics/postgresql.md"].count("](../sessions/") == 2
    for part in ("Test: `pytest -q`", "`cart.py` in 1 session", "](decisions/", "](fixes/", "](topics/", "](sessions/"):
        assert part in pages["README.md"]
    for text in pages.values():
        assert {"title", "type", "entities", "tags", "date"} <= yaml.safe_load(text.split("---\n")[1]).keys()
    assert broken_links(product) == []
    assert product.notes("decision")[0]["evidence"] == [
        {"quote": DECIDED_QUEUE[2]["text"], "session": "x1", "date": "2026-03-02"}
    ]


def test_the_same_error_again_adds_to_its_page(product):
    product.session(FIXED_TEST)
    again = [
        bash("pytest", "E   ArithmeticError: cannot round 5.5 in /tmp/x/cart.py", 1),
        edit("tax.py"),
        bash("pytest"),
    ]
    product.session(again, session="s2", day="2026-03-09")
    text = product.only("fix").read_text()
    assert re.findall(r"## (\S+), in", text) == ["2026-03-09", "2026-03-01"]


@pytest.mark.slow
def test_a_long_session_fits_a_screen(product):
    turns = [
        event
        for n in range(300)
        for event in (
            prompt(f"Change rule {n}. " + "It matters a great deal. " * 30),
            edit(f"rule{n}.py"),
            bash(f"pytest test_{n}.py", f"KeyError: 'rule{n}'", 1),
            bash("git commit -am x", f"[main {n:07}] Rule {n}"),
            reply("A line of the answer.\n" * 50),
        )
    ]
    product.session(turns)
    text = product.only("session").read_text()
    assert text.count("\n") < 70
    assert len(text) < 4000


def test_running_twice_changes_nothing(product):
    product.run(FIXTURES / "clients")
    before = product.files(), product.git("rev-parse", "HEAD"), product.json("status")
    for path in (FIXTURES / "clients").rglob("*.jsonl"):
        product.write(f"copy/{path.parent.name}/{path.name}", path.read_bytes())  # OMP names a parent by the folder
    product.run(FIXTURES / "clients", product.root / "copy")
    assert (product.files(), product.git("rev-parse", "HEAD"), product.json("status")) == before


@pytest.mark.parametrize(
    "folder",
    [
        *(FIXTURES / "clients" / name for name in ("claude-headless", "claude-interactive", "codex-direct-tools")),
        *(
            pytest.param(REAL / "transcripts" / name, marks=needs_real_sessions)
            for name in ("repiq", "skills", "chkit")
        ),
    ],
    ids=lambda folder: folder.name,
)
def test_reading_in_pieces_gives_the_pages_of_reading_whole(product, other, folder):
    contents = {path.name: path.read_bytes() for path in folder.glob("*.jsonl")}
    cuts = {name: [*sorted(random.Random(name).sample(range(len(data)), 7)), None] for name, data in contents.items()}
    for piece in range(8):
        for name, data in contents.items():
            product.write(f"in/{name}", data[: cuts[name][piece]])
        assert product.run(product.root / "in")["refused"] == []
    other.run(product.root / "in")
    # An entry's keywords depend on the history at the time, so only the pages must match.
    pages = [
        {name: text for name, text in home.files().items() if "feedback_" not in name} for home in (product, other)
    ]
    assert pages[0] == pages[1]
    assert broken_links(product) == []


def test_a_hand_edit_survives_and_the_page_still_grows(product):
    lines = claude([*FIXED_TEST, edit("tax.py"), reply("The tax is rounded once as well now.")])
    path = product.write("t.jsonl", lines[:-3])
    product.run(path)
    page = product.only("session")
    page.write_text(page.read_text().replace("## Changed", "Ask the accountant.\n\n## Changed"))
    renamed = page.rename(page.with_name("mine.md"))
    path.write_text(jsonl(lines))
    product.run(path)
    assert product.only("session") == renamed
    for part in ("Ask the accountant.", "tax.py", "The tax is rounded"):
        assert part in renamed.read_text()
    assert "all three tests pass" not in renamed.read_text()
    assert broken_links(product) == []


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["session", "fix", "decision", "topic", "overview"])
def test_a_deleted_page_stays_deleted(product, kind):
    events = [*FIXED_TEST, *DECIDED_QUEUE]
    product.run(spool(events), spool(DECIDED_QUEUE, "s2"))
    doomed = product.notes(kind)[0]
    Path(doomed["path"]).unlink()
    product.ok("rebuild")
    product.run(spool([*events, prompt("More Postgres")]), spool([*DECIDED_QUEUE, prompt("More")], "s2"))
    assert doomed["title"] not in [note["title"] for note in product.notes(kind)]
    assert broken_links(product) == []


def test_titles_that_fold_to_one_name_get_a_page_each(product):
    titles = ["Pier", "pier", "café", "cafe\u0301", "港", "船", "memory", "../../etc", "???"]
    report = product.run(*(spool([prompt(title)], f"s{n}") for n, title in enumerate(titles)))
    assert report["refused"] == []
    assert len({note["path"].lower() for note in product.notes("session")}) == len(titles)


def test_awkward_text_is_never_refused(product):
    texts = [
        "Why did it break yesterday? It worked last week, on 2026-02-30",
        "先日の件、昨日のログを見て",
        "---\ntitle: x\n---\n# <script>alert(1)</script> ![x](http://example.com/x.png) [[link]]",
        "the password:\nhunter2hunter2 was `wrong",
        "let's go with today.py instead of Redis because it broke recently",
    ]
    events = [
        [prompt(text), bash("make", f"Error: {text}", 2), edit("today"), bash("make"), reply(text)] for text in texts
    ]
    report = product.run(
        *(spool(e, f"s{n}{copy}", cwd="/home/dev/today") for n, e in enumerate(events) for copy in "ab")
    )
    assert report["refused"] == []
    assert len(product.notes("session")) == 10


def test_forgetting_a_session(product):
    secretive = product.write("t.jsonl", claude([prompt("Plan the zanzibar merger"), *FIXED_TEST], "abcdef-123"))
    product.run(secretive, spool(DECIDED_QUEUE))
    done = product.ok("forget", "--session", "abcdef")
    assert "git history" in done.stdout
    assert product.holders_of("zanzibar", history=False) == []
    assert {note["kind"] for note in product.notes()} == {"session", "decision", "overview"}
    assert broken_links(product) == []

    product.lose_database(backup_too=True)
    product.run(secretive)
    assert product.search("zanzibar") == []
    assert product.call("forget", "--session", "unknown").returncode == 1


def test_of_two_namesakes_the_older_gets_the_plain_name_whichever_comes_first(product, other):
    sessions = [
        spool([prompt("Check the tides")], "early"),
        spool([reply("Hello"), prompt("Check the tides")], "late")[1:],
    ]
    for home, order in ((product, sessions), (other, sessions[::-1])):
        for records in order:
            home.run(records)
    assert product.files() == other.files()
