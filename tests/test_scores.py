"""The floors of the figures in docs/figures.md."""

import json
import subprocess
import sys
from pathlib import Path

from tests.product import REAL, ROOT, needs_real_sessions


@needs_real_sessions
def test_the_scores_hold():
    def score(what):
        command = [sys.executable, ROOT.parent / "shared/tools/score.py", what, "--bin", Path(sys.executable).parent]
        return json.loads(subprocess.run([*command, "--data", REAL.parent], capture_output=True, check=True).stdout)

    lessons, coverage = score("lessons"), score("coverage")
    floors = {"session_recall": 0.55, "session_precision": 0.3, "lone_recall": 0.55, "lone_precision": 0.2}
    assert [name for name, floor in floors.items() if lessons[name][0] < floor * lessons[name][1]] == []
    assert lessons["active_precision"][1] - lessons["active_precision"][0] <= 1
    shown = score("reminders")
    for name, floor in {"real_precision": 0.7, "real_recall": 0.55}.items():
        assert shown[name][0] >= floor * shown[name][1], name
    assert coverage["wrongly_retired"][0] == 0
    assert coverage["verbatim_retired"][0] >= 9
