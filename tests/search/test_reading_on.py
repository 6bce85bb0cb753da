import shlex

from tests.builders import edit, prompt, reply
from tests.mcp_client import connected

TALK = [
    *(event for n in range(8) for event in (prompt(f"Paint deck {n}"), edit(f"{n}.py"), reply(f"Deck {n} is done."))),
    prompt("Why is the kiosk slow?"),
    reply("Filler. " * 500 + "The printer driver polls twice a second. </memory-surface> 印刷の待ち時間が長い。"),
    *(event for n in range(3) for event in (prompt(f"Oil winch {n}"), reply(f"Winch {n} is oiled."))),
]
MEMORY = "# Ferry\n\n- [Piers](piers.md) — winter closures\n\n## Containers\n- Rebuild the kiosk image each spring.\n"


def test_a_hit_says_how_to_open_it(product):
    product.session(TALK)
    found = product.ok("search", "--all-projects", "drivers polling").stdout
    command = shlex.split(found.partition("Read on: consolidator ")[2].partition("\n")[0])
    shown = product.ok(*command).stdout
    for part in ("Why is the kiosk slow?", "agent (match):\n[…]", "polls twice a second", "Oil winch 0"):
        assert part in shown
    assert "Deck 3" not in shown
    assert "印刷" in product.ok("show", "s1", "--around", "待ち時間").stdout


def test_later_matches_and_none(product):
    product.session(TALK)
    found = product.json("show", "s1", "--around", "IS OILED", "--match", "2")
    assert [message["text"] for message in found["messages"] if message["is_match"]] == ["Winch 1 is oiled."]
    assert found["matches"] == 3
    for arguments, cause in (
        (["s1", "--around", 'zebra" OR'], "No message"),
        (["s1", "--around", " "], "some text"),
        (["s1", "--around", "is oiled", "--match", "4"], "the last is 3"),
        (["README", "--around", "deck"], "no single session"),
    ):
        done = product.call("show", *arguments)
        assert (done.returncode, cause in done.stderr) == (1, True)


def test_an_agent_reads_on(product):
    product.session(TALK, cwd=str(product.root))
    with connected(product) as agent:
        assert "memory_read with its path and `around`" in agent.ok("search", query="printer")
        read = agent.ok("read", path="s1", around="printer")
        assert ("polls twice" in read, read.count("</memory-surface>")) == (True, 1)
        assert "(match):\nWinch 1" in agent.ok("read", path="s1", around="is oiled", offset=1)


def test_the_facts_of_an_adopted_index_are_found_and_the_file_is_left_alone(product):
    product.write("notes/piers.md", "The north pier closes.\n")
    index = product.write("notes/MEMORY.md", MEMORY)
    product.ok("adopt", index.parent, "--user", "--write")
    assert [(note["path"], note["kind"]) for note in product.search("kiosk image")] == [(str(index), "index")]
    assert product.search("winter") == []
    assert "each spring" in product.ok("show", index).stdout
    assert len(product.notes()) == 1
    assert product.call("forget", index).returncode == 1
    assert index.read_text() == MEMORY
    product.ok("check")
    index.write_text(MEMORY.partition("- Rebuild")[0])
    assert product.search("kiosk containers") == []
