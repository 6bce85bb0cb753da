import json

import pytest

from tests.builders import claude, prompt, reply, spool


@pytest.mark.parametrize("build", [claude, spool])
def test_a_whole_record_is_read_wherever_the_one_before_it_was_torn(product, build):
    torn = json.dumps(build([reply('Done: {"ok": [1, 2]} 完了')])[0], ensure_ascii=False).encode()
    cuts = range(1, len(torn) + 1)
    first, *records = build([prompt(f"Check berth {number}") for number in range(len(cuts) + 1)], "s2")
    lines = [torn[:cut] + json.dumps(record).encode() for cut, record in zip(cuts, records, strict=True)]
    report = product.run(product.write("in.jsonl", b"\n".join([json.dumps(first).encode(), *lines, b""])))
    assert len(product.prompts()) == len(cuts) + 1
    assert report["bad_line_count"] == len(cuts)


def test_a_record_inside_the_torn_one_is_not_read(product):
    first, inner, last = map(json.dumps, spool([prompt("First"), prompt("Inner"), prompt("Last")]))
    product.run(product.write("in.jsonl", f'{first}\n{{"tool": {{"input": {inner}, "outp{last}\n'))
    assert product.prompts() == ["First", "Last"]
