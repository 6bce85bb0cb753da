"""Fits the weights of the signs by which mining finds decisions, and measures them on owners that are left out.

    python -m benchmarks.fit_decisions HISTORIES --owners a,b,c [--write]

HISTORIES is as for `fit_weights`. The model is a logistic regression that is drawn towards `PRIOR`.
"""

import argparse
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.fit_weights import LARGE_OWNER, read_lines
from consolidator.extract.decisions import signs
from consolidator.extract.decisions.finder import Candidate, Decisions
from consolidator.extract.steps import to_step
from consolidator.model import Session
from consolidator.observations import Observation, ToolCall

# In log odds, as judged before fitting.
PRIOR = {
    **dict.fromkeys(("picks_by_label", "decision"), 1.5),
    **dict.fromkeys(("picks_by_name", "leaning", "gives_up", "wish"), 1.0),
    **dict.fromkeys(
        ("choosing", "alternative", "proposes_by_asking", "wants", "orders_a_change", "changes_a_design"), 0.5
    ),
    **dict.fromkeys(("keeps_a_design", "design_terms", "narrows_the_scope", "reason", "technology"), 0.5),
    **dict.fromkeys(("discussion", "options_offered", "asked_to_choose", "recommended", "agent_concurs"), 0.5),
    **dict.fromkeys(("agrees", "disagrees", "prompt_on_design", "options_spoken_of", "asked"), 0.25),
    **dict.fromkeys(("assent", "question", "opens_the_session"), 0.0),
    **dict.fromkeys(("vague", "rule", "adds", "prompt_on_chores"), -0.5),
    **dict.fromkeys(("opinion", "prompt_on_change", "prompt_on_scope", "prompt_wishes", "agent_only_talked"), 0.25),
    **dict.fromkeys(("short_prompt", "agent_edited", "agent_finished"), -0.25),
    "chores": -1.0,
}
PRIOR_BASE = -3.5
PULL_TO_PRIOR = 4.0
LEAST_CHANCE = 0.39
"""A sentence that just gets a page is a decision this often."""


@dataclass(frozen=True)
class Labelled:
    """One session, and by the id of each prompt, how many of the two passes labelled it a decision."""

    group: str
    weight: float
    events: list[tuple[Observation, int]]
    votes: dict[str, int]

    def candidates(self, weights: signs.Weights) -> list[Candidate]:
        """The time of each ends in its prompt's id."""
        decisions = Decisions(weights)
        for seen, edits in self.events:
            if seen.kind == "prompt":
                decisions.see_prompt(seen)
            elif seen.kind == "reply":
                decisions.see_reply(seen.text)
            elif seen.kind == "tool":
                decisions.see_tool(seen, edits)
        return decisions.candidates()


def prompt_of(found: Candidate) -> str:
    return found.decision.time.partition(" ")[2]


def event_of(record: dict[str, Any]) -> tuple[Observation, int]:
    tool = ToolCall(record["tool"]["name"], record["tool"]["input"]) if "tool" in record else None
    text, origin = record.get("text", ""), record.get("origin", "")
    time = f"{record['time']} {record['id']}"
    seen = Observation(record["session"], record["kind"], time, record["cwd"], text, origin, tool)
    return seen, len(to_step(seen, Session(seen.session, record["agent"], seen.cwd)).edits) if tool else 0


def sessions_of(folder: Path) -> list[Labelled]:
    votes: dict[str, dict[str, int]] = defaultdict(dict)
    for row in read_lines(folder / "labels.jsonl"):
        votes[row["session"]][row["id"]] = row["labels"].count("decision")
    events = defaultdict(list)
    for record in sorted(read_lines(folder / "spool.jsonl"), key=lambda record: record["time"]):
        events[record["session"]].append(event_of(record))
    if len(events) <= LARGE_OWNER:
        return [Labelled(folder.name, 1.0, seen, votes[session]) for session, seen in events.items()]
    return [
        Labelled(f"{folder.name} {3 * number // len(events)}", 0.5, seen, votes[session])
        for number, (session, seen) in enumerate(events.items())
    ]


def fit(examples: list[tuple[Labelled, Candidate]]) -> signs.Weights:
    features = np.array([[*(sign in found.signs for sign in PRIOR), True] for _, found in examples], dtype=float)
    labels = np.array([session.votes.get(prompt_of(found), 0) > 0 for session, found in examples], dtype=float)
    counts = np.array([session.weight for session, _ in examples])
    prior = np.array([*PRIOR.values(), PRIOR_BASE])
    pull = np.array([*(PULL_TO_PRIOR for _ in PRIOR), 0.0])
    fitted = prior.copy()
    for _ in range(20):  # Newton's method
        chances = 1 / (1 + np.exp(-features @ fitted))
        gradient = features.T @ (counts * (labels - chances)) - pull * (fitted - prior)
        curvature = (features.T * counts * chances * (1 - chances)) @ features + np.diag(pull)
        fitted += np.linalg.solve(curvature, gradient)
    fitted[-1] -= np.log(LEAST_CHANCE / (1 - LEAST_CHANCE))
    return {sign: round(float(value), 2) for sign, value in zip([*PRIOR, "base"], fitted, strict=True)}


def examples_of(sessions: list[Labelled]) -> list[tuple[Labelled, Candidate]]:
    """The likeliest sentence of each prompt that has one."""
    keeping_all = {**PRIOR, "base": 100.0}
    return [(session, found) for session in sessions for found in session.candidates(keeping_all)]


def figures(results: list[tuple[Labelled, list[Candidate]]]) -> str:
    votes = [session.votes.get(prompt_of(found), 0) for session, pages in results for found in pages]
    agreed = [
        any(prompt_of(found) == prompt for found in pages)
        for session, pages in results
        for prompt, count in session.votes.items()
        if count == 2
    ]
    return f"found {sum(agreed)}/{len(agreed)}, right {sum(map(bool, votes))}/{len(votes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("histories", type=Path)
    parser.add_argument("--owners", required=True, help="the folders to fit to; keep the others for scoring")
    parser.add_argument("--write", action="store_true", help="replace the weights that the package ships")
    options = parser.parse_args()
    sessions = [session for owner in options.owners.split(",") for session in sessions_of(options.histories / owner)]
    examples = examples_of(sessions)
    results = []
    for group in dict.fromkeys(session.group for session in sessions):
        weights = fit([example for example in examples if example[0].group != group])
        results += [(session, session.candidates(weights)) for session in sessions if session.group == group]
    print(f"owner left out: {figures(results)}")
    print(f"small owners alone: {figures([result for result in results if result[0].weight == 1])}")
    if options.write:
        lines = [f"{sign} = {value}\n" for sign, value in fit(examples).items()]
        header = "# What each sign adds to a sentence's score. Written by benchmarks/fit_decisions.py.\n"
        Path(signs.__file__).with_name("weights.toml").write_text(header + "".join(lines), "utf-8")


if __name__ == "__main__":
    main()
