"""Runs whole processes in temporary homes, and compares their times side by side."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
EMPTY_PYTHON = [sys.executable, "-S", "-c", "pass"]
# A child's peak memory counts its parent's at the fork, so it is started and measured by a parent that is tiny.
_METER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(status, time.perf_counter() - start, usage.ru_maxrss, usage.ru_utime + usage.ru_stime, file=sys.stderr)
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    output: bytes
    cpu_seconds: float
    """Of all its processes together. Other work on the machine changes this less than `seconds`."""


class Home:
    def __init__(self, root: Path) -> None:
        self.root, self.store, self.shop = root, root / "store", root / "shop"
        self.store.mkdir(parents=True)
        self.shop.mkdir()
        (self.store / "config.toml").write_text('ignore_paths = ["*.csv"]\n[coverage]\nmanaged = []\n')
        self.environment = {"HOME": str(root), "CONSOLIDATOR_HOME": str(self.store), "PATH": os.environ["PATH"]}

    def measure(self, command: list, given: bytes = b"") -> Measured:
        metered = [sys.executable, "-S", "-c", _METER, *map(str, command)]
        done = subprocess.run(metered, input=given, env=self.environment, cwd=self.shop, capture_output=True)
        status, seconds, peak, cpu = done.stderr.split()[-4:]
        if int(status):
            sys.exit(f"{command} failed: {done.stderr.decode()}")
        megabytes = int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
        return Measured(float(seconds), megabytes, done.stdout, float(cpu))

    def call(self, *arguments: object) -> Measured:
        return self.measure([BIN / "consolidator", *arguments])


def settle() -> None:
    """So that a timed process does not wait for what the set-up wrote to reach the disk."""
    os.sync()
    time.sleep(0.1)


def print_heading() -> None:
    print(f"{'Work':<44}{'Time':>10}{'Against':>10}{'Ratio':>8}{'In CPU':>8}{'Peak':>9}")


def print_row(work: str, pairs: list[tuple[Measured, Measured]]) -> None:
    """Each pair is the work and its yardstick, measured one after the other."""
    ours, yardstick = (statistics.median(pair[side].seconds for pair in pairs) * 1000 for side in (0, 1))
    ratio = statistics.median(work.seconds / other.seconds for work, other in pairs)
    in_cpu = statistics.median(work.cpu_seconds / max(other.cpu_seconds, 0.001) for work, other in pairs)
    peak = max(work.megabytes for work, _ in pairs)
    print(f"{work:<44}{ours:>7,.0f} ms{yardstick:>7,.0f} ms{ratio:>7.1f}x{in_cpu:>7.1f}x{peak:>6.0f} MB", flush=True)
