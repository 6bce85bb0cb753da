"""The installed product, run as a user would run it, in a throw-away home."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import datetime
from functools import cache
from pathlib import Path

import pytest

from consolidator.home.config import Home, load_config
from consolidator.store.opening import open_store
from tests.builders import jsonl, spool
from tests.compressed import show_packed_calls, stored_bytes
from tests.fork_server import TIMEOUT_SECONDS, ForkServer

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
REAL = ROOT.parent / "shared" / "data" / "real"
needs_real_sessions = pytest.mark.real_data

NEW_INTERPRETER = ("-m", "consolidator")
_READ_WHEN_PYTHON_STARTS = ("PYTHON", "LC_", "LANG")
_HAS_FORK = hasattr(os, "fork")
_fork_server = cache(ForkServer)


class Product:
    """Commands and hooks run in a fork. `start`, a `launcher` or a locale variable gives a new interpreter instead."""

    def __init__(self, root):
        self.root = root
        self.fault = None  # one of tests/faults/injected.py, which every fork sets up before its command
        self.uses_large_libraries = False  # only a matter of speed: see tests/fork_server.py
        self.home = root / "store"
        self.memory = self.home / "memory"
        self.home.mkdir(parents=True)
        self.env = {"HOME": str(root), "CONSOLIDATOR_HOME": str(self.home), "PATH": os.environ["PATH"]}
        self.env["TMPDIR"] = str(root)
        if os.name == "nt":  # where Python does not start without the first
            self.env |= {"SYSTEMROOT": os.environ["SYSTEMROOT"], "USERPROFILE": str(root)}
        self.configure()

    def configure(self, settings="", managed=(), run_at_end=False):
        folders = json.dumps([str(folder) for folder in managed])
        (self.home / "config.toml").write_text(
            f"{settings}\n[coverage]\nmanaged = {folders}\n[hooks]\nrun = {json.dumps(run_at_end)}\n", "utf-8"
        )

    def start(self, *arguments, cwd=None, launcher=NEW_INTERPRETER, **variables):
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
        return _HAS_FORK and not any(name.startswith(_READ_WHEN_PYTHON_STARTS) for name in self.env | variables)

    def fork(self, *arguments, keys="", stdin=None, cwd=None, fault=None, module="consolidator", **variables):
        """Starts a command and does not wait. It reads the file `stdin` if one is given, and otherwise `keys`."""
        if not _HAS_FORK:
            pytest.skip("this system has no fork")
        environment = {name: str(value) for name, value in (self.env | variables).items()}
        server = _fork_server(is_large=self.uses_large_libraries or "--llm" in arguments or "mcp" in arguments)
        with tempfile.TemporaryFile() as typed:
            typed.write(keys if isinstance(keys, bytes) else keys.encode())
            typed.seek(0)
            set_up = fault or self.fault
            return server.start(module, arguments, cwd or self.root, environment, stdin or typed, set_up)

    def fork_hook(self, payload, fault=None):
        return self.fork("claude-code", keys=payload, fault=fault, module="consolidator.hooks")

    def call(self, *arguments, keys="", cwd=None, launcher=None, fault=None, may_log=False, **variables):
        if launcher is None and self._can_fork(variables):
            done = self.fork(*arguments, keys=keys, cwd=cwd, fault=fault, **variables).wait()
        else:
            assert not (fault or self.fault), "only a fork can set a fault up"
            process = self.start(*arguments, cwd=cwd, launcher=launcher or NEW_INTERPRETER, **variables)
            out, err = process.communicate(keys, timeout=TIMEOUT_SECONDS)
            done = subprocess.CompletedProcess(arguments, process.returncode, out, err)
        log = self.home / "error.log"
        assert "Traceback" not in done.stderr, done.stderr
        assert may_log or not log.exists(), log.read_text()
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
        paths = []
        for file in files:
            if isinstance(file, Path):
                paths.append(file)
            else:
                paths.append(self.write(f"input/{len(os.listdir(inputs))}.jsonl", file))
        return self.json("run", *paths)

    def session(self, events, **fields):
        return self.run(spool(events, **fields))

    def hook(self, payload, client="claude-code", arguments=(), **variables):
        """What the hook answers in Claude Code's form, or an empty dictionary."""
        return self.whole_answer(payload, client, arguments, **variables).get("hookSpecificOutput", {})

    def whole_answer(self, payload, client="claude-code", arguments=(), **variables):
        if isinstance(payload, dict):
            payload = json.dumps({"session_id": "live", "cwd": str(self.root), **payload}, ensure_ascii=False).encode()
        if self._can_fork(variables):
            done = self.fork(client, *arguments, keys=payload, module="consolidator.hooks", **variables).wait()
        else:
            command = [Path(sys.executable).with_name("consolidator-hook"), client, *arguments]
            environment = self.env | variables
            done = subprocess.run(command, input=payload, env=environment, capture_output=True, timeout=TIMEOUT_SECONDS)
        assert done.returncode == 0 and not done.stderr, done
        return json.loads(done.stdout or "{}")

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
        if kind:
            return self.json("list", "--kind", kind)
        return self.json("list")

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
        """A query for `tool` sees the packed calls too."""
        with closing(sqlite3.connect(self.home / "consolidator.sqlite3")) as db, db:
            if statement.lstrip().startswith("SELECT") and "tool" in statement:
                show_packed_calls(db)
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

    def copy_to(self, root):
        """Another product, whose store starts as a copy of this one."""
        copy = Product(root.resolve())
        shutil.copytree(self.home, copy.home, dirs_exist_ok=True)
        return copy

    def holders_of(self, text, history=True):
        """The files of the home, and the git history, in which `text` stands."""
        paths = (path for path in self.home.rglob("*") if path.is_file() and ".git" not in path.parts)
        found = [path.name for path in paths if text.encode() in stored_bytes(path)]
        in_git = history and self.memory.exists() and text in self.git("cat-file", "--batch-all-objects", "--batch")
        if in_git:
            found.append("git")
        return found

    def lose_database(self, backup_too=False):
        paths = list(self.home.glob("consolidator.sqlite3*"))
        if backup_too:
            paths += self.home.glob("backup/*")
        for path in paths:
            path.unlink()


def in_process(product, day="2026-03-01"):
    """The product's store, opened for writing in this process."""
    now = datetime.fromisoformat(f"{day}T12:00:00+00:00")
    home = Home.from_environment(product.env)
    return open_store(home, load_config(home), "write", now, product.env)
