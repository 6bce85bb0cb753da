"""The report in a real browser."""

import re
from datetime import date, timedelta

import pytest

from tests.builders import DECIDED_QUEUE, FIXED_TEST, prompt, reply, spool
from tests.product import REAL, needs_real_sessions

PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}
AGAIN = "No, use pnpm, never npm"


def expect(locator):
    from playwright import sync_api  # here, since `make test` does not install it

    return sync_api.expect(locator)


def section(page, heading):
    return page.locator(".view.shown section", has=page.locator("h3", has_text=heading))


def titles(page):
    return page.locator(".rows .title:visible")


def open_titles(page):
    return page.locator(".row[open] .title:visible")


def table_of(chart):
    chart.get_by_text("As a table").click()
    return [row.split("\t") for row in chart.locator("tr").all_inner_texts()[1:]]


def too_wide_views(page):
    """With every note open."""
    page.evaluate("document.querySelectorAll('details').forEach((details) => { details.open = true })")
    found = []
    for link in page.locator("nav a").all():
        link.click()
        boxes = page.locator("html, .shown .rows")
        is_wide = boxes.evaluate_all("(boxes) => boxes.some((box) => box.scrollWidth > box.clientWidth)")
        if is_wide or page.evaluate("innerWidth > screen.width"):
            found.append(link.inner_text())
    return found


@pytest.fixture
def two_projects(product):
    japanese = spool([prompt("離島のフェリー運賃を直して")], "s3", "2026-03-05", "/home/dev/ferry")
    product.run(spool(FIXED_TEST) + spool(DECIDED_QUEUE, "s2", "2026-03-03") + japanese)


def test_an_empty_store_says_how_to_begin(visit):
    page = visit()
    expect(page.locator("main")).to_contain_text("Nothing is stored yet. consolidator run reads")
    page.fill("#filter", "x")
    expect(page.get_by_role("status")).to_have_text("No matches in all projects")


def test_a_project_has_its_timeline_decisions_and_fixes(two_projects, visit):
    page = visit("shop")
    expect(section(page, "Sessions 2").locator("time")).to_have_text(["2026-03-03", "2026-03-01"])
    expect(section(page, "Decisions")).to_contain_text("Go with NATS instead of Redis")
    expect(page.get_by_text("離島のフェリー運賃を直して").first).to_be_hidden()
    section(page, "Fixes").locator("summary").click()
    page.reload()
    expect(section(page, "Fixes").locator(".text code", has_text="round(sum(prices))")).to_be_visible()
    page.go_back()
    expect(open_titles(page)).to_have_count(0)
    expect(page.locator("h2:visible")).to_have_text("shop")
    page.go_back()
    expect(page.locator("h2:visible")).to_have_text("Overview")


def test_projects_of_one_name_are_told_apart(product, visit):
    product.run([r for team in ("web", "ops") for r in spool([prompt("List it")], team, cwd=f"/srv/{team}/src/cli")])
    assert sorted(visit().locator("nav span").all_inner_texts()) == ["cli (ops)", "cli (web)"]


def test_a_lesson_shows_its_evidence_outcomes_and_advice_and_its_repeats_are_charted(product, visit):
    product.run([r for day in (1, 2) for r in spool([prompt(AGAIN)], f"early{day}", f"2026-03-0{day}")])
    shown = [prompt("add lodash"), {"kind": "shown", "notes": [str(product.only("feedback"))]}, prompt(AGAIN)]
    product.run(spool(shown, "a", "2026-03-04") + spool(shown, "b", "2026-03-04"))
    product.session([prompt(AGAIN)], session="c", day="2026-03-06")
    product.ok("promote", product.only("feedback"), "--user")
    page = visit()
    lesson = section(page, "Active rules").locator("details")
    expect(lesson).to_contain_text("Shown twice · corrected again 3 times (twice after a reminder)")
    expect(lesson.locator(".advice").first).to_contain_text("make it a hook")
    expect(lesson.locator(".moment")).to_contain_text("npm")
    lesson.click()
    expect(lesson.locator("blockquote:visible")).to_have_text([AGAIN] * 5)
    days = [["2026-03-02", "1", "0", "0"], ["2026-03-04", "0", "0", "2"], ["2026-03-06", "0", "1", "0"]]
    assert table_of(section(page, "Repeated corrections")) == days
    early, ignored, _ = (bar.bounding_box() for bar in section(page, "Repeated corrections").locator("rect").all())
    assert ignored["height"] == pytest.approx(2 * early["height"], abs=1)
    assert ignored["x"] > early["x"]
    page.locator("nav a", has_text="shop").click()
    assert table_of(section(page, "Repeated corrections")) == days
    page.fill("#filter", "make it a hook")
    expect(page.get_by_role("status")).to_have_text("1 match in all projects")


def test_a_replaced_decision_is_flagged(product, visit):
    later = [prompt("let's go with Kafka instead of NATS because we need replay")]
    product.run(spool(DECIDED_QUEUE) + spool(later, "s2", "2026-04-01"))
    flagged = section(visit("shop"), "Decisions").locator("li:has(.stale)")
    expect(flagged.locator(".title")).to_have_text("Go with NATS instead of Redis")
    expect(flagged.locator(".stale")).to_contain_text("Kafka")
    flagged.locator("summary").click()
    flagged.get_by_role("link", name="Go with Kafka").first.click()
    expect(open_titles(flagged.page)).to_have_text(["Go with Kafka instead of NATS"])


def test_refusals_and_spend_are_shown(product, model, visit):
    product.session([prompt("List the piers")])
    product.refusals("remember", "Moor twice.", "--keywords", "file")
    spent = model.run()
    page = visit()
    expect(section(page, "Refused")).to_contain_text(re.compile(r"keywords\s+“file” would match.*by the user", re.S))
    cells = [f"{spent[name]:,}" for name in ("requests", "input_tokens", "output_tokens")]
    assert page.locator("#spend tr", has_text="scripted").locator("td").all_inner_texts()[:3] == cells


def test_the_filter_finds_words_in_every_project_and_spelling(two_projects, visit):
    page = visit("shop")
    marked = {
        **dict.fromkeys(["why nats", "Why did we go with ｎａｔｓ?", "why we adopted nats"], "NATS"),
        **dict.fromkeys(["ﾌｪﾘｰ", "ふぇりー", "なぜフェリーを"], "フェリー"),
        "運賃": "運賃",
    }
    for words, mark in marked.items():
        page.fill("#filter", words)
        first = page.locator("#results .title").first
        expect(first.locator("mark")).to_have_text([mark])
        expect(first).to_contain_text("Go with NATS" if mark == "NATS" else "離島")
        expect(page.get_by_role("status")).to_contain_text("No note has every" if "adopted" in words else "in all")
        assert first.evaluate("(title) => title.closest('[lang]').lang") == ("en" if mark == "NATS" else "ja")
        page.keyboard.press("Escape")
        expect(first).to_have_count(0)


def test_the_filter_ranks_titles_first_and_reads_no_path(product, visit):
    notes = {
        "a": "Tides\n---\nTwice a day.\n\nThe [c++ (ferry) lib] is slow.",
        "b": "Two ferries\n---\n",
        "ferry": "Piers\n---\n",
    }
    for name, text in notes.items():
        product.write(f"store/memory/user/{name}.md", f"---\ntitle: {text}")
    page = visit(at="#overview?q=ferry")
    expect(titles(page)).to_have_text(["Two ferries", "Tides"])
    page.fill("#filter", "[c++")
    expect(page.locator(".snippet mark")).to_have_text(["[c++"])


def test_an_address_reopens_a_note_and_reload_and_back_keep_the_filter_the_note_and_the_theme(two_projects, visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    decision = "Go with NATS instead of Redis"
    page.keyboard.type("/why nats\n")
    expect(page.locator(".row[open] > :focus .title")).to_have_text(decision)
    page.get_by_role("button", name="Copy link").click()
    address = page.evaluate("navigator.clipboard.readText()")
    page.locator(".row[open] .text a[href^='#note-']").first.click()
    expect(page.locator(".timeline .row[open] time")).to_have_text("2026-03-03")
    page.click("#theme")
    for step in (page.go_back, page.reload):
        step()
        expect(page.locator("#filter")).to_have_value("why nats")
        expect(open_titles(page)).to_have_text([decision])
        expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    elsewhere = visit(at=address[address.index("#") :])
    expect(open_titles(elsewhere)).to_have_text([decision])
    expect(open_titles(elsewhere)).to_be_in_viewport()
    elsewhere.goto(address + "0")
    expect(elsewhere.get_by_role("status")).to_contain_text("That note is not in this report")


def test_the_overview_says_which_proposals_wait_and_why_and_copies_their_commands(product, visit):
    product.remember("Moor twice.")
    product.configure('[entries]\nactivate = "review"\n')
    product.session([prompt(AGAIN)])
    [item] = product.json("review")
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator(".shown .tiles")).to_contain_text(re.compile(r"Active rules1\s+Proposals waiting1\s"))
    waiting = section(page, "Proposals waiting 1")
    expect(waiting.locator("summary")).to_contain_text("; ".join(item["why"]))
    waiting.locator("summary").click()
    page.reload()
    waiting.get_by_role("button", name="Copy the command: Reject").click()
    assert page.evaluate("navigator.clipboard.readText()").endswith(f" review --reject {item['id']}")


def test_the_words_that_cut_a_list_open_it(product, visit):
    product.session([prompt(f"Paint pier number {number}") for number in range(30)])
    page = visit("shop")
    titles(page).click()
    expect(page.locator(".whole li:visible")).to_have_count(0)
    page.get_by_role("button", name="more prompts").press("Enter")
    expect(page.locator(".whole li:visible")).to_have_count(30)


def test_the_keyboard_alone_will_do(two_projects, visit):
    page = visit()
    for key in ["Tab"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    expect(page.locator("h2:visible")).to_have_text("ferry")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("blockquote:visible")).to_have_text("離島のフェリー運賃を直して")
    page.keyboard.type("/cart.py\n")
    expect(page.locator(".row[open] > :focus .place")).to_have_text("shop · fix")
    page.keyboard.press("Escape")
    expect(page.locator("h2:visible")).to_have_text("ferry")


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    def brightness(page):
        return int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])

    light, dark = visit(color_scheme="light"), visit(color_scheme="dark")
    assert brightness(dark) < 50 < 200 < brightness(light)
    for page, was_dark in ((light, False), (dark, True)):
        page.get_by_role("button", name="Dark", pressed=was_dark).click()
    assert brightness(light) < 50 < 200 < brightness(dark)


def test_without_scripts_everything_is_shown(product, visit):
    product.run([r for n in range(12) for r in spool([prompt(f"List pier {n}")], f"s{n}")])
    assert visit(java_script_enabled=False).locator(".timeline .title:visible").count() == 12


def test_markup_in_sessions_and_notes_stays_text(product, visit):
    markup = "\"'></summary></script><img src=x.png onerror=document.write(1)><script>document.write(1)</script>{{7*7}}"
    links = "[a](javascript:void(0)) ![b](x.png) <a href=x>c</a>"
    product.session([prompt(markup), reply(links)], cwd='/home/dev/"><img src=x>', agent="<img src=x>")
    product.write(
        "store/memory/user/feedback_<img src=x>.md", f"reminder: {markup}\n\n{links}\n**{markup}** `{markup}`"
    )
    product.refusals("remember", "Moor twice.", "--keywords", "file")
    page = visit("User scope")
    expect(titles(page)).to_have_text([markup])
    page.fill("#filter", markup)
    expect(page.locator("#results mark").first).to_be_visible()
    assert page.locator("body script, img, [onerror], a:not([href^='#'])").count() == 0
    assert markup in page.locator(".timeline blockquote").first.text_content()


def test_the_policy_stops_whatever_would_get_past_the_escaping(visit):
    page = visit()
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => window.ran ?? 'neither')") == "neither"
    assert "Content Security Policy" in visit.trouble[0]
    visit.trouble.clear()


def test_nothing_is_wider_than_a_phone(product, model, visit):
    long = "x" * 150
    product.session([prompt(f"Read {long}"), *FIXED_TEST, prompt("運賃" * 90)], cwd=f"/home/dev/{long}")
    product.write("store/memory/user/feedback_long.md", f"reminder: {long}\n```\n{long}\n```\n")
    product.run([r for name in "ab" for r in spool([prompt(AGAIN)], name)])
    product.refusals("remember", "Moor twice.", "--keywords", "file")
    model.run()
    assert too_wide_views(visit(**PHONE)) == []


def test_odd_dates_and_notes_do_not_break_it(product, visit):
    for name, day in {"first": "0001-01-01", "last": "9999-12-31", "impossible": "2026-02-31", "none": ""}.items():
        product.write(f"store/memory/projects/pier/sessions/{name}.md", f"---\ntype: session\ndate: {day}\n---\n")
    product.write("store/memory/projects/pier/empty.md", "")
    product.write("store/memory/projects/pier/binary.md", bytes(range(256)))
    page = visit("pier")
    assert titles(page).count() == 6
    assert section(page, "Sessions").locator("rect").count() < 4


def test_a_long_history_is_paged_and_its_oldest_session_is_still_found(product, visit):
    days = [str(date(2024, 1, 1) + timedelta(number)) for number in range(620)]
    product.run([r for day in days for r in spool([prompt(f"List pier p{day.replace('-', '')}")], day, day)])
    page = visit("shop")
    expect(titles(page)).to_have_count(8)
    months = table_of(section(page, "Sessions by month"))
    assert (months[0], sum(int(count) for _, count in months)) == (["2024-01", "31"], 620)
    page.get_by_role("button", name="Show 100 more of 612").press("Enter")
    expect(titles(page)).to_have_count(108)
    expect(page.locator(":focus time")).to_have_text(days[-9])
    position = page.evaluate("scrollY")
    page.keyboard.type("/pier\n")
    for _ in range(2):
        page.go_back()
    expect(titles(page)).to_have_count(108)
    assert page.evaluate("scrollY") == position > 0
    page.fill("#filter", "p20240101")
    expect(titles(page)).to_have_text(["List pier p20240101"])
    titles(page).click()
    expect(page.locator(".older:visible")).to_contain_text("projects/shop/sessions/2024-01-01")
    page.goto(page.url.partition("#")[0] + "#" + page.url.rpartition("=")[2])
    expect(page.locator(".timeline .older:visible")).to_be_in_viewport()
    expect(titles(page)).to_have_count(9)


@needs_real_sessions
def test_the_real_sessions_are_all_there_and_fit_a_phone(product, visit):
    product.run(REAL / "transcripts")
    page = visit(**PHONE)
    assert page.locator(".timeline > li").count() == product.json("status")["sessions"]
    assert too_wide_views(page) == []
