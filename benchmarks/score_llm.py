"""Scores the rules alone, and the rules with a model, on labelled prompts and coverage cases.

It needs ANTHROPIC_API_KEY, works in temporary homes, and prints a table with the tokens spent.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

LABELLED = Path(__file__).with_name("labelled")


class Trial:
    def __init__(self, root, options, job):
        self.root, store = root, root / "store"
        (root / "managed").mkdir(parents=True)
        store.mkdir()
        settings = {"jobs": [job], "run_tokens": options.tokens, "daily_tokens": options.tokens, "tokenizer": "bytes"}
        settings |= {name: getattr(options, name) for name in ("model", "base_url", "reply_tokens", "timeout_seconds")}
        lines = [f"{name} = {json.dumps(value)}" for name, value in settings.items() if value]
        managed = json.dumps([str(root / "managed")])
        (store / "config.toml").write_text("\n".join(["[coverage]", f"managed = {managed}", "[llm]", *lines]))
        self.environment = {**os.environ, "HOME": str(root), "CONSOLIDATOR_HOME": str(store)}

    def call(self, *arguments):
        command = [sys.executable, "-m", "consolidator", *map(str, arguments), "--json"]
        done = subprocess.run(command, env=self.environment, cwd=self.root, stdout=subprocess.PIPE)
        if done.returncode:
            sys.exit(f"`consolidator {arguments[0]}` exited {done.returncode}")
        return json.loads(done.stdout)

    def cost(self):
        status = self.call("status")["llm"]
        total = status["total"]
        counts = {name: total[name] for name in ("requests", "input_tokens", "output_tokens")}
        return Counter(counts | {"items_failed": sum(status["failing"].values())})


def cases(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines() if line.strip()]


def share(flags):
    flags = list(flags)
    return f"{sum(flags)}/{len(flags)}"


def lesson_scores(notes, prompts):
    def label_of(note):
        quotes = [cited["quote"].strip("…") for cited in note["evidence"]]
        return [case for case in prompts if any(quote in " ".join(case["text"].split()) for quote in quotes)]

    scores = {}
    for kind, label in (("feedback", "rule"), ("decision", "decision")):
        cited = [label_of(note) for note in notes if note["kind"] == kind]
        wanted = [case for case in prompts if case["label"] == label]
        scores[f"{label}s: recall"] = share(any(case in found for found in cited) for case in wanted)
        scores[f"{label}s: precision"] = share(any(case in wanted for case in found) for found in cited)
    active = [label_of(note) for note in notes if note["kind"] == "feedback" and note["state"] == "active"]
    return scores | {"wrongly active": share(all(case["label"] != "rule" for case in found) for found in active)}


def score_prompts(root, options):
    trial, prompts, records = Trial(root, options, "draft"), cases(options.data / "prompts.jsonl"), []
    for number, case in enumerate(prompts):
        common = {"v": 1, "session": case["session"], "agent": "claude-code", "cwd": f"/home/dev/{case['session']}"}
        events = [("reply", case.get("before")), ("prompt", case["text"])]
        records += [
            {**common, "kind": kind, "text": text, "time": 1772355600 + 60 * number + step}
            for step, (kind, text) in enumerate(events)
            if text
        ]
    spool = root / "input.jsonl"
    spool.write_text("".join(json.dumps(record) + "\n" for record in records))
    columns = []
    for flag in ("--no-llm", "--llm"):
        trial.call("run", spool, flag)
        columns.append(lesson_scores(trial.call("list"), prompts))
    return columns, trial.cost()


def score_coverage(root, options):
    said, cost, labelled = [[], []], Counter(), cases(options.data / "coverage.jsonl")
    for number, case in enumerate(labelled):
        trial = Trial(root / str(number), options, "cover")
        (trial.root / "managed" / "CLAUDE.md").write_text(case["rules"], "utf-8")
        trial.call("remember", case["reminder"], "--keywords", case["keywords"])
        for column, flag in zip(said, ("--no-llm", "--llm"), strict=True):
            column.append((case["verdict"], trial.call("cover", flag)[0]["verdict"]))
        cost += trial.cost()
    return [
        {
            "coverage: exact verdict": share(label == verdict for label, verdict in column),
            "coverage: full found": share(verdict == "full" for label, verdict in column if label == "full"),
            "coverage: wrongly full": share(verdict == "full" for label, verdict in column if label != "full"),
        }
        for column in said
    ], cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=LABELLED, help="a folder with prompts.jsonl and coverage.jsonl")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--reply-tokens", type=int)
    parser.add_argument("--timeout-seconds", type=int)
    parser.add_argument("--tokens", type=int, default=300_000, help="the cap for each temporary home")
    options, cost = parser.parse_args(), Counter()
    print(f"{'':<26}{'rules':>8}{'with the model':>16}")
    for score in (score_prompts, score_coverage):
        with tempfile.TemporaryDirectory() as root:
            (alone, helped), spent = score(Path(root).resolve(), options)
        cost.update(spent)
        for name in alone:
            print(f"{name:<26}{alone[name]:>8}{helped[name]:>16}", flush=True)
    print(", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in cost.items()))


if __name__ == "__main__":
    main()
