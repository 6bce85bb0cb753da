"""Recall@5 of `search`, by words alone and with meaning, on a file of questions about some sessions.

Each line of the file is JSON: `query`; `session`, the id or the start of the id of the session that answers it; and
`kind` and `split`, by which the scores are grouped. A result counts if it is that session's page or quotes the session.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

CONSOLIDATOR = Path(sys.executable).with_name("consolidator")


def is_found(question: dict[str, str], environment: dict[str, str]) -> bool:
    command = [CONSOLIDATOR, "search", "--all-projects", "--json", "--limit", "5", "--", question["query"]]
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    if done.stderr:  # search carries on by words, which must not be scored as hybrid
        sys.exit(done.stderr.decode())
    notes: list[dict[str, Any]] = json.loads(done.stdout)
    sources = [source for note in notes for source in (note, *note["evidence"])]
    return any(source.get("session", "").startswith(question["session"]) for source in sources)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("sessions", type=Path, help="a folder of transcripts or spool files")
    parser.add_argument("--model", default="", help="a hub name or a folder")
    parser.add_argument("--misses", action="store_true", help="also print the questions that were not answered")
    options = parser.parse_args()
    questions = [json.loads(line) for line in options.questions.read_text("utf-8").splitlines() if line.strip()]
    asked = Counter((question["split"], question["kind"]) for question in questions)
    found = {"words": Counter[tuple[str, str]](), "hybrid": Counter[tuple[str, str]]()}
    models = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "HOME": home, "CONSOLIDATOR_HOME": home, "HF_HOME": models}
        for mode, counts in found.items():
            semantic = f"enabled = {json.dumps(mode == 'hybrid')}\nmodel = {json.dumps(options.model)}"
            Path(home, "config.toml").write_text(f"[coverage]\nmanaged = []\n[semantic]\n{semantic}\n", "utf-8")
            subprocess.run([CONSOLIDATOR, "run", options.sessions], env=environment, stdout=sys.stderr, check=True)
            for question in questions:
                if is_found(question, environment):
                    counts[question["split"], question["kind"]] += 1
                elif options.misses:
                    print(f"{mode} missed: {question['query']}")
    print("| Split | Kind | Words alone | Hybrid |\n|---|---|---|---|")
    for group, total in sorted(asked.items()):
        print("|", " | ".join([*group, *(f"{counts[group]}/{total}" for counts in found.values())]), "|")


if __name__ == "__main__":
    main()
