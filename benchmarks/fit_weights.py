"""Fits the weights of the signs by which mining scores a sentence, and measures them on owners that are left out.

    python -m benchmarks.fit_weights HISTORIES --owners a,b,c [--write]

HISTORIES has a folder for each owner, with `spool.jsonl` and the model-labelled `labels.jsonl`. It is read in place,
and only one number for each sign is written. The model is a logistic regression that is drawn towards `PRIOR`,
since the plainest signs, such as "from now on", are too rare in real sessions to be learned from them.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from consolidator.extract.corrections import signs
from consolidator.extract.corrections.scorer import LEAST_SCORE, Corrections, Strength
from consolidator.extract.facts import Correction
from consolidator.extract.steps import to_step
from consolidator.model import Session
from consolidator.observations import Observation, ToolCall

Vector = NDArray[np.float64]

# In points, as judged by hand.
PRIOR = {
    **dict.fromkeys(("lasting", "absolute"), 3.0),
    **dict.fromkeys(("reproach", "remembering", "custom"), 2.5),
    "convention": 2.0,
    **dict.fromkeys(("prohibition", "insisting", "method", "instruction_file", "recording"), 1.5),
    **dict.fromkeys(("usual_rule", "reproach_about_practice", "occasion"), 1.5),
    **dict.fromkeys(("rejection", "admission", "promise", "instructions_edited"), 1.5),
    **dict.fromkeys(("generality", "preference"), 1.25),
    **dict.fromkeys(("alternative", "practice", "interrupt", "objection"), 1.0),
    **dict.fromkeys(("directive", "queued"), 0.5),
    **dict.fromkeys(("no_instruction", "manner", "courtesy", "hedge", "takes_note", "medium_prompt"), 0.0),
    **dict.fromkeys(("description", "decision", "one_thing_once"), -1.0),
    **dict.fromkeys(("inquiry", "long_prompt"), -1.5),
    **dict.fromkeys(("one_off", "product_requirement"), -2.0),
}
LOG_ODDS_PER_POINT = 0.6
PULL_TO_PRIOR = 8.0
LARGE_OWNER = 200
"""An owner with more sessions is split into thirds by time, and each prompt counts half."""
CHANCE_WHEN_PROPOSED = 0.285
"""A sentence at the least score for a proposal is a rule this often."""


@dataclass(frozen=True)
class Example:
    """The likeliest sentence of one prompt."""

    group: str
    weight: float
    signs: list[str]
    is_rule: bool


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def corrections_of(records: list[dict[str, Any]], weights: signs.Weights) -> list[Correction]:
    """Each has its prompt's id in place of a time."""
    corrections = Corrections(weights)
    for record in records:
        tool = ToolCall(record["tool"]["name"], record["tool"]["input"]) if "tool" in record else None
        kind, text, origin = record["kind"], record.get("text", ""), record.get("origin", "")
        seen = Observation(record["session"], kind, record["id"], record["cwd"], text, origin, tool)
        if kind == "prompt":
            corrections.see_prompt(seen)
        elif kind == "reply":
            corrections.see_reply(text)
        elif kind == "tool":
            corrections.see_step(to_step(seen, Session(seen.session, record["agent"], seen.cwd)))
        elif kind == "interrupt":
            corrections.see_interrupt()
    return corrections.result()


def examples_of(folder: Path) -> Iterator[Example]:
    rules = {(row["session"], row["id"]) for row in read_lines(folder / "labels.jsonl") if "rule" in row["labels"]}
    sessions = defaultdict(list)
    for record in sorted(read_lines(folder / "spool.jsonl"), key=lambda record: record["time"]):
        sessions[record["session"]].append(record)
    is_large = len(sessions) > LARGE_OWNER
    keeping_all = {**PRIOR, "base": 100.0}
    for number, (session, records) in enumerate(sessions.items()):
        group = f"{folder.name} {3 * number // len(sessions)}" if is_large else folder.name
        likeliest = {found.time: found for found in reversed(corrections_of(records, keeping_all))}
        for prompt, found in likeliest.items():
            yield Example(group, 0.5 if is_large else 1.0, found.signs, (session, prompt) in rules)


def fit(examples: list[Example]) -> signs.Weights:
    features = np.array([[*(sign in example.signs for sign in PRIOR), True] for example in examples], dtype=float)
    labels = np.array([example.is_rule for example in examples], dtype=float)
    counts = np.array([example.weight for example in examples])
    prior = np.array([*PRIOR.values(), -5.0]) * LOG_ODDS_PER_POINT
    pull = np.array([*(PULL_TO_PRIOR for _ in PRIOR), 0.0])
    fitted = prior.copy()
    for _ in range(20):  # Newton's method
        chances = 1 / (1 + np.exp(-features @ fitted))
        gradient = features.T @ (counts * (labels - chances)) - pull * (fitted - prior)
        curvature = (features.T * counts * chances * (1 - chances)) @ features + np.diag(pull)
        fitted += np.linalg.solve(curvature, gradient)
    fitted[-1] -= np.log(CHANCE_WHEN_PROPOSED / (1 - CHANCE_WHEN_PROPOSED))
    points = fitted / LOG_ODDS_PER_POINT
    points[-1] += LEAST_SCORE[Strength.PROPOSED]
    return {sign: round(float(value), 2) for sign, value in zip([*PRIOR, "base"], points, strict=True)}


def average_precision(scored: list[tuple[float, Example]]) -> float:
    hits = np.array([example.is_rule for _, example in sorted(scored, key=lambda pair: -pair[0])])
    return round(float((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean()), 3)


def left_out(examples: list[Example]) -> list[tuple[float, Example]]:
    """Each example, scored by weights that were fitted without its group."""
    scored = []
    for group in dict.fromkeys(example.group for example in examples):
        weights = fit([example for example in examples if example.group != group])
        scored += [(signs.score_of(example.signs, weights), example) for example in examples if example.group == group]
    return scored


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("histories", type=Path)
    parser.add_argument("--owners", required=True, help="the folders to fit to; keep the others for scoring")
    parser.add_argument("--write", action="store_true", help="replace the weights that the package ships")
    options = parser.parse_args()
    examples = [example for owner in options.owners.split(",") for example in examples_of(options.histories / owner)]
    by_hand = [(signs.score_of(example.signs, {**PRIOR, "base": 0.0}), example) for example in examples]
    print(f"{len(examples)} prompts with a cue, {sum(example.is_rule for example in examples)} of them rules")
    for name, scored in (("by hand", by_hand), ("fitted, owner left out", left_out(examples))):
        small = [pair for pair in scored if pair[1].weight == 1]
        print(f"{name}: average precision {average_precision(scored)}, small owners alone {average_precision(small)}")
    if options.write:
        lines = [f"{sign} = {value}\n" for sign, value in fit(examples).items()]
        header = "# The points that each sign adds to a sentence's score. Written by benchmarks/fit_weights.py.\n"
        Path(signs.__file__).with_name("weights.toml").write_text(header + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
