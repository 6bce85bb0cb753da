"""Times a first run against plain `json.loads` of the same lines, as whole processes, and measures peak memory."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generate import write_backlog

BASELINE = """
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
    with open(path, "rb") as lines:
        for line in lines:
            json.loads(line)
"""


def measure(arguments: list[str], home: Path) -> tuple[float, float]:
    """Seconds, and the peak resident megabytes of the largest process."""
    store = home / "store"
    store.mkdir(parents=True, exist_ok=True)
    (store / "config.toml").write_text("[coverage]\nmanaged = []\n")
    environment = {"HOME": str(home), "CONSOLIDATOR_HOME": str(store), "PATH": os.environ["PATH"]}
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100, help="how much input to generate")
    parser.add_argument("--input", type=Path, help="a folder of transcripts to use instead")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        folder = options.input or write_backlog(work / "input", options.megabytes)[0].parent
        files = list(folder.rglob("*.jsonl"))
        run = ["-m", "consolidator", "run", str(folder)]
        rounds = [
            (measure(["-c", BASELINE, str(folder)], work), measure(run, work / str(n)), measure(run, work / str(n)))
            for n in range(options.repeats)
        ]
        print(
            f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB in {len(files)} files, median of {len(rounds)}"
        )
    for column, name in enumerate(["json.loads", "first run", "nothing new"]):
        seconds = statistics.median(results[column][0] for results in rounds)
        ratio = statistics.median(results[column][0] / results[0][0] for results in rounds)
        print(f"{name:<12} {seconds:6.2f} s {ratio:6.1f}x {max(results[column][1] for results in rounds):6.0f} MB peak")


if __name__ == "__main__":
    main()
