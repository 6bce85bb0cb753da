"""The installed product, run as a user would run it, in a throw-away home."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

from consolidator.home.config import Home, load_config
from consolidator.store.store import open_store
from tests.builders import jsonl, spool
from tests.fork_server import TIMEOUT_SECONDS, ForkServer

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
REAL = ROOT.parent / "shared" / "data" / "real"
needs_real_sessions = pytest.mark.skipif(not REAL.is_dir(), reason="the real sessions are not beside this checkout")

_READ_WHEN_PYTHON_STARTS = ("PYTHON", "LC_", "LANG")
_fork_server = cache(ForkServer)


class Product:
    """Commands and hooks run in a fork. `start`, a `launcher` or a locale variable gives a new interpreter instead."""

    def __init__(self, root):
        self.root = root
        self.home = root / "store"
        self.memory = self.home / "memory"
        self.home.mkdir(parents=True)
        self.env = {"HOME": str(root), "CONSOLIDATOR_HOME": str(self.home), "PATH": os.environ["PATH"]}
        self.env["TMPDIR"] = str(root)
        self.configure()

    def configure(self, settings="", managed=(), run_at_end=False):
        folders = json.dumps([str(folder) for folder in managed])
        (self.home / "config.toml").write_text(
            f"{settings}\n[coverage]\nmanaged = {folders}\n[hooks]\nrun = {json.dumps(run_at_end)}\n", "utf-8"
        )

    def start(self, *arguments, cwd=None, launcher=("-m", "consolidator"), **variables):
        return subprocess.Popen(
            [sys.executable, *map(str, launcher), *map(str, arguments)],
            cwd=cwd or self.root,
            env={**self.env, **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def _can_fork(self, variables):
        return not any(name.startswith(_READ_WHEN_PYTHON_STARTS) for name in self.env | variables)

    def _fork(self, module, arguments, given, cwd, variables):
        environment = {name: str(value) for name, value in (self.env | variables).items()}
        return _fork_server().start(module, arguments, cwd or self.root, environment, given)

    def call(self, *arguments, keys="", cwd=None, launcher=None, **variables):
        if launcher is None and self._can_fork(variables):
            done = self._fork("consolidator", arguments, keys.encode(), cwd, variables).wait()
        else:
            process = self.start(*arguments, cwd=cwd, launcher=launcher or ("-m", "consolidator"), **variables)
            out, err = process.communicate(keys, timeout=TIMEOUT_SECONDS)
            done = subprocess.CompletedProcess(arguments, process.returncode, out, err)
        log = self.home / "error.log"
        assert "Traceback" not in done.stderr, done.stderr
        assert not log.exists(), log.read_text()
        return done

    def ok(self, *arguments, **options):
        done = self.call(*arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.ok(*arguments, "--json", **options).stdout)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = jsonl(content) if isinstance(content, list) else content
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *files):
        """Each argument is a path, or the records of a new input file."""
        inputs = self.root / "input"
        inputs.mkdir(exist_ok=True)
        paths = [f if isinstance(f, Path) else self.write(f"input/{len(os.listdir(inputs))}.jsonl", f) for f in files]
        return self.json("run", *paths)

    def session(self, events, **fields):
        return self.run(spool(events, **fields))

    def hook(self, payload, client="claude-code", arguments=(), **variables):
        """What the hook answers, or an empty dictionary."""
        if isinstance(payload, dict):
            payload = json.dumps({"session_id": "live", "cwd": str(self.root), **payload}, ensure_ascii=False).encode()
        if self._can_fork(variables):
            done = self._fork("consolidator.hooks", [client, *arguments], payload, None, variables).wait()
        else:
            command = [Path(sys.executable).with_name("consolidator-hook"), client, *arguments]
            environment = self.env | variables
            done = subprocess.run(command, input=payload, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS)
        assert done.returncode == 0 and not done.stderr, done
        return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})

    def context(self, event, client="claude-code", **fields):
        answer = self.hook({"hook_event_name": event, **fields}, client)
        assert self.hook_errors() == ""
        return answer.get("additionalContext", "")

    def hook_errors(self):
        log = self.home / "hooks" / "errors.log"
        return log.read_text() if log.exists() else ""

    def remember(self, reminder, *options, keywords="ferry, harbour", **settings):
        return Path(self.json("remember", reminder, "--keywords", keywords, *options, **settings)["path"])

    def refusals(self, *arguments):
        done = self.call(*arguments, "--json")
        assert done.returncode == 1, done.stdout + done.stderr
        return [refusal["rule"] for refusal in json.loads(done.stdout)["refused"]]

    def states(self):
        return sorted(note["state"] for note in self.notes("feedback"))

    def notes(self, kind=None):
        return self.json("list", *(["--kind", kind] if kind else []))

    def only(self, kind):
        (note,) = self.notes(kind)
        return Path(note["path"])

    def search(self, query, *options):
        return json.loads(self.ok("search", "--all-projects", "--json", *options, "--", query).stdout)

    def files(self):
        """Everything in the memory but its git history."""
        paths = (path for path in self.memory.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.memory).as_posix(): path.read_text("utf-8") for path in paths}

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.home / "consolidator.sqlite3")) as db, db:
            return db.execute(statement, values).fetchall()

    def prompts(self):
        sql = "SELECT text FROM observations WHERE kind = 'prompt' AND NOT hidden ORDER BY time, id"
        return [text for (text,) in self.sql(sql)]

    def git(self, *arguments, cwd=None):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        done = subprocess.run(
            ["git", *identity, *map(str, arguments)],
            cwd=cwd or self.memory,
            env=self.env,
            capture_output=True,
            check=True,
        )
        return done.stdout.decode(errors="replace")

    def holders_of(self, text, history=True):
        """The files of the home, and the git history, in which `text` stands."""
        paths = (path for path in self.home.rglob("*") if path.is_file() and ".git" not in path.parts)
        found = [path.name for path in paths if text.encode() in path.read_bytes()]
        in_git = history and self.memory.exists() and text in self.git("cat-file", "--batch-all-objects", "--batch")
        return found + ["git"] * in_git

    def lose_database(self, backup_too=False):
        for path in [*self.home.glob("consolidator.sqlite3*"), *self.home.glob("backup/*" if backup_too else "none")]:
            path.unlink()


def in_process(product, day="2026-03-01"):
    """The product's store, opened for writing in this process."""
    now = datetime.fromisoformat(f"{day}T12:00:00+00:00")
    home = Home.from_environment(product.env)
    return open_store(home, load_config(home), "write", now, product.env)
