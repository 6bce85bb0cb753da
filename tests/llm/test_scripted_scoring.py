"""The scoring command, with scripted replies: this shows that it counts, and nothing about any model."""

import json
import shutil

import pytest

from tests.product import ROOT
from tests.scripted_model import entry, lessons

LABELLED = ROOT / "benchmarks" / "labelled"


@pytest.mark.slow
def test_a_model_that_knows_the_labels_gets_full_marks(product, model):
    cases = map(json.loads, (LABELLED / "prompts.jsonl").read_text("utf-8").splitlines())
    rules = {case["text"]: f"Mind pier{number}." for number, case in enumerate(cases) if case["label"] == "rule"}
    data = product.write("set/coverage.jsonl", (LABELLED / "coverage.jsonl").read_text("utf-8").splitlines()[0]).parent
    shutil.copy(LABELLED / "prompts.jsonl", data)

    def answer(asked):
        if asked.job == "cover":
            return {"verdicts": [{"entry": "e1", "rule": "r1", "quote": "Changes reach main", "verdict": "full"}]}
        return lessons(*(entry(text, rules[text]) for text in asked.typed if text in rules)) if asked.typed else None

    model.script = answer
    table = product.ok("--data", data, "--base-url", model.url, launcher=[ROOT / "benchmarks" / "score_llm.py"]).stdout
    rows = {line[:26].strip(): line[26:].split() for line in table.splitlines()}
    alone, helped = rows["rules: recall"]
    assert alone != helped == f"{len(rules)}/{len(rules)}"
    assert rows["coverage: full found"] == ["0/1", "1/1"]
    assert f"{len(model.asked)} requests" in table
