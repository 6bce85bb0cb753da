"""The floors of the figures in docs/figures.md."""

import json
import subprocess
import sys
from pathlib import Path

from tests.product import REAL, ROOT, needs_real_sessions

# Nothing was tuned on these.
HELD_OUT = "FSM1,chikachow,dipasqualew,kmiki0,obsessiondb,raman325,roo-oliv,specstoryai,tslateman,yutakobayashidev"


def score(what, *options, tool="score.py"):
    command = [
        sys.executable,
        ROOT.parent / "shared/tools" / tool,
        what,
        "--bin",
        Path(sys.executable).parent,
        *options,
    ]
    return json.loads(subprocess.run([*command, "--data", REAL.parent], capture_output=True, check=True).stdout)


def below(floors, scores):
    return [name for name, floor in floors.items() if scores[name][0] < floor * scores[name][1]]


@needs_real_sessions
def test_rules_are_learned_from_long_histories():
    floors = {"repeats_active": 0.15, "rules_found": 0.3, "entries_right": 0.45, "queue_right": 0.35}
    assert below(floors, score("histories", "--owners", HELD_OUT, tool="replay.py")) == []


@needs_real_sessions
def test_rules_come_at_their_moments():
    scores = score("moments", tool="replay.py")
    assert below({"needed_shown": 0.8, "shown_right": 0.65}, scores) == []
    assert scores["needed_shown_mean_of_rules"] >= 0.75


@needs_real_sessions
def test_the_scores_hold():
    lessons, coverage = score("lessons"), score("coverage")
    floors = {"session_recall": 0.55, "session_precision": 0.3, "lone_recall": 0.55, "lone_precision": 0.2}
    assert below(floors, lessons) == []
    assert lessons["active_precision"][1] - lessons["active_precision"][0] <= 1
    shown = score("reminders")
    for name, floor in {"real_precision": 0.7, "real_recall": 0.55}.items():
        assert shown[name][0] >= floor * shown[name][1], name
    assert coverage["wrongly_retired"][0] == 0
    assert coverage["verbatim_retired"][0] >= 9
