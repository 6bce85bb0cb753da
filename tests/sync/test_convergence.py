"""Three machines do random work and sync in a random order, and some syncs are killed.

SYNC_SEEDS=100-200 makes the slow test run those seeds.
"""

import os
import random
import re
import signal
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

import pytest

from tests.store.kill_at import killed_at
from tests.sync.machines import SHOP, append, body_of, converge, machines_at

OTHER_SHOP = "example.com/zenith/shop"
TOOLS = {"pnpm": "npm", "ripgrep": "grep", "podman": "docker", "ruff": "flake8", "vitest": "jest", "httpx": "requests"}
STEPS_IN_A_SYNC = 70


@dataclass
class Rule:
    """What the user has done about one rule, on any machine."""

    word: str
    url: str
    is_saved: bool = False
    is_retired: bool = False
    is_forgotten: bool = False
    forgotten_ids: set = field(default_factory=set)
    sessions: set = field(default_factory=set)
    lines: set = field(default_factory=set)


class World:
    def __init__(self, folder, seed):
        self.random = random.Random(seed)
        self.machines = machines_at(folder, 3)
        self.rules = [Rule(word, SHOP if number < 4 else OTHER_SHOP) for number, word in enumerate(TOOLS)]
        self.sessions, self.fixes, self.erased = {}, {}, set()
        self.lines, self.values = set(), set()
        self.step = 0

    def act(self):
        weights = {
            self.remember: 3,
            self.repeat: 5,
            self.work: 3,
            self.edit_entry: 3,
            self.edit_index_or_page: 2,
            self.retire: 1,
            self.forget_entry: 1,
            self.forget_session: 1,
            self.forget_value: 0.5,
            self.run: 1,
            self.sync: 6,
            self.killed_sync: 4,
        }
        self.step += 1
        (action,) = self.random.choices(list(weights), list(weights.values()))
        machine = self.random.choice(self.machines)
        print(self.step, machine.root.name, action.__name__, action(machine))

    def _held(self, machine, *states):
        """One of the rules that the machine has an entry for, with that entry's path."""
        entries = [note for note in machine.notes("feedback") if note["state"] in states]
        held = [(rule, Path(note["path"])) for rule in self.rules for note in entries if rule.word in note["reminder"]]
        return self.random.choice(held) if held else (None, None)

    def _new_session(self, url):
        session = f"talk{self.step:03}x"
        self.sessions[session] = url
        return session, {"day": str(date(2026, 3, 1) + timedelta(self.step)), "url": url}

    def remember(self, machine):
        rule = self.random.choice(self.rules)
        if rule.is_retired or rule.is_forgotten:  # only a machine that is behind, since the others would bring it back
            rule, _ = self._held(machine, "active")
        if rule:
            reminder = f"Use {rule.word}, not {TOOLS[rule.word]}."
            machine.save(reminder, url=rule.url, keywords=f"{rule.word}, word{self.step}")
            rule.is_saved = True
        return rule

    def repeat(self, machine):
        rule = self.random.choice(self.rules)
        session, where = self._new_session(rule.url)
        said = self.random.choice(["I told you, use {}, not {}", "From now on, always use {}, not {}"])
        machine.say(session, said.format(rule.word, TOOLS[rule.word]), **where)
        rule.sessions.add(session)
        return rule

    def work(self, machine):
        session, where = self._new_session(self.random.choice([SHOP, SHOP, OTHER_SHOP]))
        machine.fix(session, **where)
        self.fixes[session] = where["url"]
        return session

    def edit_entry(self, machine):
        rule, path = self._held(machine, "active", "proposed", "retired")
        if rule:
            append(path, line := f"By hand at step {self.step}.")
            rule.lines.add(line)
        return rule

    def edit_index_or_page(self, machine):
        machine.ok("list")  # finishes what a kill left, as the user's editor would otherwise race with that
        paths = sorted(path for name in ("MEMORY.md", "README.md") for path in machine.memory.rglob(name))
        path = self.random.choice(paths) if paths else None
        if path:
            append(path, line := f"By hand at step {self.step}.")
            self.lines.add(line)
        return path

    def retire(self, machine):
        rule, path = self._held(machine, "active")
        if rule:
            machine.ok("retire", path)
            rule.is_retired = True
        return rule

    def forget_entry(self, machine):
        rule, path = self._held(machine, "active", "proposed", "retired")
        if rule:
            rule.forgotten_ids.add(re.search(r"feedback:\w+", path.read_text())[0])
            if self.random.random() < 0.3:
                path.unlink()
            else:
                machine.ok("forget", path)
            rule.is_forgotten = True
        return rule

    def forget_session(self, machine):
        sessions = sorted(note["session"] for note in machine.notes("session"))
        session = self.random.choice(sessions) if sessions else None
        if session:
            machine.ok("forget", "--session", session)
            self.erased.add(session)
        return session

    def forget_value(self, machine):
        """It is pushed and taken in by another machine first."""
        value = f"zebra{self.step:03}quartz"
        machine.write(f"store/memory/user/door{self.step}.md", f"The door opens to {value}.\n")
        machine.sync()
        self.random.choice(self.machines).sync()
        machine.ok("forget", "--text", keys=value)
        self.values.add(value)

    def run(self, machine):
        machine.ok("run")

    def sync(self, machine):
        machine.sync()

    def killed_sync(self, machine):
        step = self.random.randint(1, STEPS_IN_A_SYNC)
        done = machine.call("sync", "--remote", machine.remote, fault=killed_at(step))
        assert done.returncode in (0, -signal.SIGKILL), done.stderr
        return step, done.returncode

    def check(self):
        converge(*self.machines)
        for machine in self.machines:  # it must find nothing to change
            machine.ok("run")
            machine.ok("check")
            assert machine.git("status", "--porcelain") == ""
        converge(*self.machines)
        machine = self.machines[0]
        files, entries = machine.files(), machine.notes("feedback")
        notes = "\n".join(text for name, text in files.items() if name.endswith(".md"))
        for rule in self.rules:
            self._check_rule(rule, [entry for entry in entries if rule.word in entry["reminder"]], files)
        pages = Counter((note["session"], note["project"]) for note in machine.notes("session"))
        assert pages == Counter(item for item in self.sessions.items() if item[0] not in self.erased)
        fix_pages = {note["project"]: body_of(note["path"]) for note in machine.notes("fix")}
        assert len(fix_pages) == len(machine.notes("fix"))
        for session, url in self.fixes.items():
            assert session in self.erased or fix_pages[url].count(f"round_{session}(p)") == 1, session
        assert [line for line in self.lines if notes.count(line) != 1] == []
        assert [session for session in self.erased if session in notes] == []
        assert "<<<<<<<" not in notes and "Other version" not in notes
        for value in self.values:
            assert value not in machine.on_remote()
            assert [other.holders_of(value, history=False) for other in self.machines] == [[], [], []]
        assert [hint for hint in machine.json("check")["advice"] if hint["rule"] in ("index", "stray")] == []

    def _check_rule(self, rule, entries, files):
        sessions = rule.sessions - self.erased
        if rule.is_forgotten and rule.sessions & self.erased:
            # The rule's words went with the session, so a later session may have given it afresh.
            assert not any(name in Path(entry["path"]).read_text() for entry in entries for name in rule.forgotten_ids)
            return
        if rule.is_forgotten or not (sessions or rule.is_saved):
            assert entries == [], rule
            return
        assert len(entries) == 1, (rule, entries)
        (entry,) = entries
        path = Path(entry["path"])
        assert entry["project"] == rule.url
        assert Counter(said["session"] for said in entry["evidence"]) == Counter(sessions), rule
        indexes = [text for name, text in files.items() if name.endswith("MEMORY.md")]
        assert sum(len(re.findall(rf"\({path.name}\)", text)) for text in indexes) == (entry["state"] != "proposed")
        if rule.sessions & self.erased:  # an entry that rested on that session alone went with all that it held
            return
        assert [line for line in rule.lines if path.read_text().count(line) != 1] == [], rule
        if rule.is_retired or rule.is_saved or len(sessions) > 1:
            assert entry["state"] == ("retired" if rule.is_retired else "active"), rule


def play(folder, seed, steps):
    world = World(folder, seed)
    for _ in range(steps):
        world.act()
    world.check()


@pytest.mark.slow
def test_three_machines_converge_and_nothing_is_lost_doubled_or_brought_back(tmp_path):
    play(tmp_path, seed=1, steps=15)


def _seeds():
    first, _, last = os.environ.get("SYNC_SEEDS", "2-4").partition("-")
    return range(int(first), int(last or first) + 1)


@pytest.mark.slow
@pytest.mark.parametrize("seed", _seeds())
def test_they_converge_after_longer_work(tmp_path, seed):
    play(tmp_path, seed, steps=60)
