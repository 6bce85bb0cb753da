"""Kills runs, syncs and hooks at random while they race, and checks that nothing is lost or doubled.

The seed fixes the input and the delays. Where each kill falls also depends on the machine.
"""

import argparse
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from os import kill
from pathlib import Path

from tests.builders import DECIDED_QUEUE, FIXED_TEST, claude, jsonl, prompt
from tests.faults.injected import event
from tests.product import Product
from tests.sync.machines import converge, machines_at

_KILLS_FOR_A_HOME = 25
_OTHER_PROJECT = "example.com/acme/harbour"
_RULES = ["From now on, use pnpm instead of npm", "Never round fares up"]


class Life:
    """One home, from its first event to its last check, and a laptop on another project that syncs with it."""

    def __init__(self, root, chance, tally):
        self.product, self.laptop = machines_at(root, 2)
        self.saved_on_laptop = []
        self.root = root
        self.chance = chance
        self.tally = tally
        self.delivered = []  # prompts whose hook ended by itself
        self.maybe_delivered = []  # prompts whose hook was killed
        self.transcripts = {}
        self.unwritten = []  # the rest of the newest transcript
        self.longest_delay = self.longest_sync = 0.3

    def grow_a_transcript(self):
        if not self.unwritten:
            name = f"c{len(self.transcripts)}"
            events = [*self.chance.choice([FIXED_TEST, DECIDED_QUEUE]), prompt(self.chance.choice(_RULES))]
            self.unwritten = claude(events, name, f"2026-03-{len(self.transcripts) % 28 + 1:02}")
            self.transcripts[name] = []
        name, count = next(reversed(self.transcripts)), self.chance.randint(2, 9)
        piece, self.unwritten = self.unwritten[:count], self.unwritten[count:]
        self.transcripts[name] += piece
        path = self.product.root / f".claude/projects/shop/{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.write(jsonl(piece))

    def fire_a_hook(self):
        text = f"Look at berth {self.tally['hooks']}"
        self.tally["hooks"] += 1
        return text, self.product.fork_hook(event(self.product, "UserPromptSubmit", prompt=text))

    def save_on_the_laptop(self):
        first, second = ("".join(self.chance.choices("bcdfghklmnprt", k=9)) for _ in range(2))
        self.saved_on_laptop.append(f"Keep {first} beside {second}.")
        self.laptop.save(self.saved_on_laptop[-1], url=_OTHER_PROJECT, keywords=f"{first}, {second}")

    def start_syncs(self):
        return [machine.fork("sync", "--remote", machine.remote, "--json") for machine in (self.product, self.laptop)]

    def kill_syncs(self, syncs):
        """A sync waits for the runs' lock, so it is given a while after their end."""
        time.sleep(self.chance.uniform(0, self.longest_sync))
        for victim in self.chance.sample(syncs, self.chance.choice([1, 2])):
            kill(victim.pid, signal.SIGKILL)
            self.longest_sync *= 0.95 if self.has_finished(victim, "syncs") else 1.03
            syncs.remove(victim)
        for survivor in syncs:
            self.has_finished(survivor, "syncs")

    def has_finished(self, process, kind):
        done = process.wait()
        assert done.returncode in (0, -signal.SIGKILL) and "Traceback" not in done.stderr, done
        self.tally[f"{kind} {'killed' if done.returncode else 'finished'}"] += 1
        return done.returncode == 0

    def cycle(self):
        self.grow_a_transcript()
        syncs = []
        if self.chance.random() < 0.5:
            self.save_on_the_laptop()
            syncs = self.start_syncs()
        runs, hooks = [self.product.fork("run") for _ in range(2)], [self.fire_a_hook()]
        delay = self.chance.uniform(0, self.longest_delay)
        time.sleep(delay)
        hooks.append(self.fire_a_hook())
        # Often both, or the survivor would always clear up at once.
        for victim in self.chance.sample(runs, self.chance.choice([1, 2, 2])):
            kill(victim.pid, signal.SIGKILL)
        if self.chance.random() < 0.2:
            time.sleep(self.chance.uniform(0, 0.02))
            kill(hooks[-1][1].pid, signal.SIGKILL)
        if syncs:
            self.kill_syncs(syncs)
        ended = [run.wait() for run in runs]
        assert all(done.returncode in (0, -signal.SIGKILL) and not done.stderr for done in ended), ended
        killed = sum(done.returncode != 0 for done in ended)
        self.tally["runs killed"] += killed
        self.tally["runs finished"] += 2 - killed
        # The delays follow the length of a run on this machine, so that kills fall all over it.
        self.longest_delay *= 0.9 if not killed else 1.02
        if (self.product.home / "staging.json").exists():
            self.tally["cycles that left a landing half done"] += 1
        for text, hook in hooks:
            done = hook.wait()
            assert done.returncode in (0, -signal.SIGKILL) and not done.stderr, done
            if done.returncode == 0:
                self.delivered.append(text)
            else:
                self.maybe_delivered.append(text)
                self.tally["hooks killed"] += 1

    def verify(self):
        product, calm = self.product, Product(self.root / "calm")
        assert product.json("run")["warnings"] == []
        converge(product, self.laptop)
        for machine in (product, self.laptop):
            machine.ok("check", "--deep")
        product.git("fsck", cwd=product.remote)
        assert product.git("status", "--porcelain") == ""
        assert [path for path in product.home.glob("spool/*") if not path.name.startswith(".")] == []
        assert list(product.memory.rglob(".consolidator-*")) == []
        # A hook's look at a database that is still being made is logged, and loses nothing.
        assert "could not be written" not in product.hook_errors()
        calm.run(*self.transcripts.values())
        landed = Counter(product.prompts())
        landed.subtract([*self.delivered, *calm.prompts()])
        for text, surplus in landed.items():
            assert surplus == 0 or (surplus == 1 and text in self.maybe_delivered), (text, surplus)
        pages, expected = (_pages(home) for home in (product, calm))
        assert pages == expected, [name for name in pages | expected if pages.get(name) != expected.get(name)]
        entries = sorted([*_entries(calm), *((rule, "active", []) for rule in self.saved_on_laptop)])
        assert _entries(product) == _entries(self.laptop) == entries, (_entries(product), entries)
        self.tally["homes verified"] += 1


def _pages(product):
    """Those of the transcripts, which a home with no kills must have too, byte for byte."""
    pages = {}
    for name, text in product.files().items():
        if name.startswith("projects/shop/") and not name.endswith("MEMORY.md") and "type: feedback" not in text:
            pages[name] = text
    return pages


def _entries(product):
    notes = product.notes("feedback")
    return sorted((note["reminder"], note["state"], sorted(e["session"] for e in note["evidence"])) for note in notes)


def soak(kills, seed, folder):
    chance, tally = random.Random(seed), Counter()
    while tally["runs killed"] < kills:
        life = Life(folder / str(tally["homes verified"]), chance, tally)
        goal = min(kills, tally["runs killed"] + _KILLS_FOR_A_HOME)
        while tally["runs killed"] < goal:
            life.cycle()
        life.verify()
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options, folder = parser.parse_args(), Path(tempfile.mkdtemp(prefix="consolidator-soak-")).resolve()
    print(f"Working in {folder}, which is kept if a check fails.", flush=True)
    for name, count in sorted(soak(options.kills, options.seed, folder).items()):
        print(f"{count:6} {name}")
    shutil.rmtree(folder)
