"""What the file says of each note: its address, its text as HTML, its whole lists and its commands."""

import os
import random
import re
import string
import subprocess
from html import unescape

import pytest

from tests.builders import DECIDED_QUEUE, edit, prompt, spool

CORRECTION = "No, use pnpm, never npm"


def propose(product):
    product.configure('[entries]\nactivate = "review"\n')
    product.session([prompt("List the piers"), prompt(CORRECTION)], session="s2", day="2026-03-02")


def html(product, **variables):
    path = product.json("report", **variables)["path"]
    with open(path, encoding="utf-8") as report:
        return report.read().partition("<body>")[2]


def rows(product):
    """Each note's HTML, by its address."""
    return dict(re.findall(r'(?s)<details id="(note-\w+)"(.*?)</details></li>', html(product)))


def address_of(product, text):
    [address] = [address for address, row in rows(product).items() if text in row.partition("</summary>")[0]]
    return address


def rendered(product, markdown):
    product.write("store/memory/user/sample.md", f"---\ntitle: Sample\ndescription: A note\n---\n{markdown}\n")
    row = rows(product)[address_of(product, "Sample")]
    return re.search(r'(?s)<div class="text">(.*)</div>\s*<p class="file', row)[1].replace("\n", "")


def commands(product, **variables):
    found = re.findall(r'<div class="command"><b>(\w+)</b><code>(.*?)</code>', html(product, **variables), re.S)
    return {label: unescape(line) for label, line in found}


def in_a_shell(product, line):
    environment = {name: value for name, value in product.env.items() if name != "CONSOLIDATOR_HOME"}
    return subprocess.run(line, shell=True, env=environment, cwd=product.root, capture_output=True, text=True)


def test_an_entry_keeps_its_address_when_it_is_accepted_and_moved_and_a_copy_gets_its_own(product):
    propose(product)
    address = address_of(product, "pnpm, never")
    product.ok("review", "--accept", product.only("feedback"), "--scope", "user")
    assert address_of(product, "pnpm, never") == address
    product.write("store/memory/user/feedback_copy.md", product.only("feedback").read_text())
    assert len(rows(product)) == len(product.json("list")) - len(product.notes("overview"))


def test_every_link_between_notes_leads_somewhere_and_a_quote_links_to_its_session(product):
    product.session(DECIDED_QUEUE)
    propose(product)
    whole = html(product)
    assert set(re.findall(r'href="#([\w-]+)"', whole)) <= set(re.findall(r' id="([\w-]+)"', whole))
    session = address_of(product, "<time>2026-03-02</time>")
    assert f'In <a href="#{session}">' in rows(product)[address_of(product, "proposed")]


def test_markdown_is_rendered(product):
    product.write("store/memory/user/潮 (1).md", "---\nname: tides\ntitle: High water\n---\n")
    tides = f'<a href="#{address_of(product, "High water")}">'
    expected = {
        "## Plan": "<h4>Plan</h4>",
        "1. *one*\n   - **two** `<b>`": "<ol><li><em>one</em><ul><li><strong>two</strong> <code>&lt;b&gt;</code>",
        "| a |\n|--:|\n| b |": "<td>b</td>",
        "```sh\nls <!-- x -->\n```": "<pre><code>ls &lt;!-- x --&gt;</code></pre>",
        "[a](潮%20%281%29.md#top) [[tides]] [[tides|b]]": f"{tides}a</a> {tides}tides</a> {tides}b</a>",
        "[web](https://example.com/a)": '<a href="https://example.com/a"',
        "> said\n<!-- session: gone -->\nafter <!-- of: 12 -->": "<p>said</p></blockquote><p>after </p>",
    }
    shown = rendered(product, "\n\n".join(expected))
    assert [part for part in expected.values() if part not in shown] == []


def test_nothing_in_a_note_loads_or_runs(product):
    targets = ["javascript:void(0)", "JaVaScRiPt:x", "data:text/html,x", "file:///x", "//example.com", "x:y", "gone.md"]
    links = " ".join(f"[a]({target}) <{target}>" for target in targets)
    shown = rendered(product, f'{links} ![b](https://example.com/b.png) <img src=x> [[none]]\n\n```"><i>\nx\n```')
    assert set(re.findall(r"<(\w[^>]*)>", shown)) == {"p", "span", "pre", "code"}
    assert "![b](https://example.com/b.png)" in shown


def test_what_the_user_typed_loses_no_character(product):
    typed = [
        "Rename __init__.py in src/**/*.ts and lib/**/*.js",
        r"Compute 2*3*4 and keep &lt; and C:\dir\*.txt and ~~this~~",
        "Explain [a](https://example.com) and <b>this</b> and <!-- that -->",
    ]
    product.run([record for n, text in enumerate(typed) for record in spool([prompt(text)], f"s{n}")])
    quotes = re.findall(r"<blockquote>\n<p>(.*?)</p>", html(product))
    assert sorted(map(unescape, quotes)) == sorted(typed)


def test_text_is_not_shown_backwards(product):
    assert rendered(product, "Run \u202eevil") == "<p>Run evil</p>"


def test_a_backslash_does_not_get_a_secret_past_redaction(product):
    secret = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    assert rendered(product, f"See ghp\\_{secret}") == "<p>See [REDACTED]</p>"


def test_a_list_that_a_page_cuts_is_there_in_full_unless_the_user_edited_the_page(product):
    asked = [f"Paint pier number {number} <green>" for number in range(30)]
    product.session([*map(prompt, asked), *(edit(f"pier{number}.py", "a", "b") for number in range(20))])
    assert re.findall('data-opens="(.*?)"', html(product)) == ["prompt", "changed file"]
    whole = re.search(r"(?s)<summary>All 30 prompts</summary>(.*?)</details>", html(product))[1]
    assert [unescape(text) for text in re.findall("<li>(.*?)</li>", whole)] == asked
    page = product.only("session")
    page.write_text(page.read_text().replace("number 0", "number …"))
    assert "number 0" not in html(product)


@pytest.mark.slow
@pytest.mark.parametrize(("label", "states"), [("Accept", ["active"]), ("Reject", [])])
def test_a_copied_command_rules_on_its_proposal_whatever_the_home_is_called(product, label, states):
    propose(product)
    home = product.root / "it's $(my) `店` & more"
    os.rename(product.home, home)
    done = in_a_shell(product, commands(product, CONSOLIDATOR_HOME=str(home))[label])
    assert done.returncode == 0, done.stderr
    assert [note["state"] for note in product.json("list", "--kind", "feedback", CONSOLIDATOR_HOME=str(home))] == states


def test_the_command_for_a_proposal_that_opposes_a_rule_retires_that_rule(product):
    rule = "reminder: Use npm, never pnpm.\nkeywords: npm, pnpm\n"
    product.write("store/memory/user/feedback_it's $old.md", rule)
    product.session([prompt(CORRECTION)])
    assert f'<b>Opposes:</b> <a href="#{address_of(product, "Use npm, never")}">' in html(product)
    done = in_a_shell(product, commands(product)["Accept"])
    assert done.returncode == 0, done.stderr
    states = {note["reminder"]: note["state"] for note in product.json("list", "--kind", "feedback")}
    assert states == {"Use npm, never pnpm.": "retired", "Use pnpm, never npm.": "active"}


def test_a_proposal_that_needs_words_is_accepted_only_once_they_are_filled_in(product):
    product.write("store/memory/user/proposed/feedback_that.md", "Never do that again.\n")
    line = commands(product)["Accept"]
    assert in_a_shell(product, line).returncode == 1
    done = in_a_shell(product, line.replace("''", "'Moor the ferry twice.'", 1).replace("''", "ferry"))
    assert done.returncode == 0, done.stderr
    assert (product.json("report")["active"], product.json("report")["proposals"]) == (1, 0)
