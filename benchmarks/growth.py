"""What a year of use costs: room on disk, and the time of `status`, `review` and the brief, as ratios in one run."""

import argparse
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from copies import Original
from generate import write_session
from measuring import BIN, EMPTY_PYTHON, Home, Measured, print_heading, print_row, settle

SMALL, LARGE = 200, 2000
DATABASE, BACKUP = "consolidator.sqlite3", "backup/ledger.sqlite3.zst"
HOURS_BETWEEN_SESSIONS = 4
RULES_SHOWN_IN_A_SESSION = 10
START = {"hook_event_name": "SessionStart", "source": "startup"}
PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "Commit this once the linter is happy."}
RULES = {
    "Run the linter before each commit.": "linter",
    "Write dates as YYYY-MM-DD.": "date format",
    "Add a changelog line for each fix.": "changelog",
    "Name the ticket in each pull request.": "pull request",
    "Never skip a failing test.": "failing test",
}


class KeptHome(Home):
    """A home that an earlier run of this script may have left."""

    def __init__(self, root: Path) -> None:
        self.is_built = (root / "built").exists()
        if self.is_built:
            self.root, self.store, self.shop = root, root / "store", root / "shop"
            self.environment = {"HOME": str(root), "CONSOLIDATOR_HOME": str(self.store), "PATH": os.environ["PATH"]}
        else:
            shutil.rmtree(root, ignore_errors=True)
            super().__init__(root)

    def sql(self, statement: str) -> list:
        with closing(sqlite3.connect(self.store / DATABASE)) as db:
            return db.execute(statement).fetchall()

    def megabytes(self, name: str) -> float:
        return (self.store / name).stat().st_size / 1e6


def stocked(root: Path, sessions: int, transcripts: list[Path]) -> KeptHome:
    """The transcripts are read in turn, under new ids. With none, each session is generated."""
    home = KeptHome(root)
    if home.is_built:
        return home
    originals, now = list(map(Original, transcripts)), datetime.now(UTC)
    (root / "input").mkdir()
    for number in range(sessions):
        if originals:
            start = now - timedelta(days=3, hours=HOURS_BETWEEN_SESSIONS * (sessions - number))
            originals[number % len(originals)].write_copy(root / "input", number, start)
        else:
            write_session(root / "input", number)
    home.call("run", root / "input")
    shutil.rmtree(root / "input")
    put_to_use(home)
    return home


def put_to_use(home: KeptHome) -> None:
    """Gives the store rules for all projects, a record of their showings, and a checkout of its busiest project."""
    with (home.store / "config.toml").open("a") as config:
        config.write("[hooks]\nrun = false\n")
    rules = [
        json.loads(home.call("remember", rule, "--keywords", keyword, "--user", "--json").output)["path"]
        for rule, keyword in RULES.items()
    ]
    sessions = home.sql(
        "SELECT id, agent, cwd, (SELECT min(time) FROM observations WHERE session = s.id) FROM sessions s"
    )
    with (home.store / "spool" / "shown.jsonl").open("w") as spool:
        for session, agent, cwd, time in sessions:
            for number in range(RULES_SHOWN_IN_A_SESSION):
                record = {"v": 1, "id": number, "session": session, "agent": agent, "cwd": cwd, "time": time}
                spool.write(json.dumps(record | {"kind": "shown", "notes": [rules[number % len(rules)]]}) + "\n")
    home.call("run")
    for (url,) in home.sql("SELECT url FROM sessions WHERE url != '' GROUP BY url ORDER BY count(*) DESC LIMIT 1"):
        for command in (["git", "init"], ["git", "remote", "add", "origin", f"https://{url}.git"]):
            subprocess.run(command, cwd=home.shop, env=home.environment, capture_output=True, check=True)
    os.utime(home.store / BACKUP, (0, 0))  # as on the next day
    home.call("run")
    (home.root / "built").touch()


def print_sizes(work: Path, large: KeptHome, transcripts: list[Path]) -> None:
    """Copies share text, and their decisions and rules merge, so the originals alone are measured too."""
    rows = {f"{LARGE:,} sessions": [large.megabytes(DATABASE), large.megabytes(BACKUP)]}
    if transcripts:
        empty, once = stocked(work / "empty", 0, []), stocked(work / "once", len(transcripts), transcripts)
        ((sessions,),) = once.sql("SELECT count(*) FROM sessions")
        ((checkpoints,),) = once.sql("SELECT total(length(state)) / 1e6 FROM checkpoints")  # only a few are kept
        fixed = {DATABASE: empty.megabytes(DATABASE) + checkpoints, BACKUP: empty.megabytes(BACKUP)}
        rows[f"the {sessions:,} originals, scaled to as many"] = [
            size + (once.megabytes(name) - size) * LARGE / sessions for name, size in fixed.items()
        ]
    print(f"{'Store':<44}{'Database':>10}{'Backup':>10}")
    for name, (database, backup) in rows.items():
        print(f"{name:<44}{database:>7,.0f} MB{backup:>7,.0f} MB", flush=True)


def time_commands(small: KeptHome, large: KeptHome, repeats: int) -> None:
    for command in ("status", "review"):
        pairs = [(large.call(command), small.call(command)) for _ in range(repeats)]
        print_row(f"{command} at {LARGE:,} sessions, to {SMALL}", pairs)


def time_hook(home: KeptHome, event: dict, expected: bytes) -> tuple[Measured, Measured]:
    """In a new session of the busiest project."""
    ((cwd, url),) = home.sql("SELECT cwd, url FROM sessions GROUP BY scope ORDER BY url = '', count(*) DESC LIMIT 1")
    payload = json.dumps({**event, "cwd": str(home.shop) if url else cwd, "session_id": str(uuid.uuid4())})
    answered = home.measure([BIN / "consolidator-hook", "claude-code"], payload.encode())
    assert expected in answered.output
    for file in home.store.glob("spool/*"):  # as the run at the session's end would
        file.unlink()
    return answered, home.measure(EMPTY_PYTHON)


def time_briefs(home: KeptHome, repeats: int) -> None:
    unprepared = []
    for _ in range(repeats):
        shutil.rmtree(home.store / "hooks" / "briefs", ignore_errors=True)
        unprepared.append(time_hook(home, START, b"Last "))
    prepared = [time_hook(home, START, b"Last ") for _ in range(4 * repeats)]
    assert prepared[-1][0].output == unprepared[-1][0].output
    print_row(f"brief at {LARGE:,} sessions, to python -S", prepared)
    print_row("the same when none is prepared", unprepared)
    assert not (home.store / "hooks" / "errors.log").exists()


def time_hooks_before_migration(home: KeptHome, repeats: int) -> None:
    """Hooks go by the schema's number alone, so setting that back is enough."""
    ((version,),) = home.sql("PRAGMA user_version")
    home.sql(f"PRAGMA user_version = {version - 1}")
    try:
        for name, event in (("brief", START), ("prompt hook", PROMPT)):
            pairs = [time_hook(home, event, b"linter") for _ in range(repeats)]
            assert b"Last " not in pairs[-1][0].output
            print_row(f"{name} before a migration, to python -S", pairs)
    finally:
        home.sql(f"PRAGMA user_version = {version}")
    assert not (home.store / "hooks" / "errors.log").exists()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--input", type=Path, help="a folder of transcripts to copy, instead of generating sessions")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the stores, and to find them next time")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    transcripts = sorted(options.input.resolve().rglob("*.jsonl")) if options.input else []
    if options.input and not transcripts:
        parser.error(f"{options.input} holds no .jsonl files")
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.keep or Path(temporary)).resolve() / ("real" if transcripts else "generated")
        small, large = (stocked(work / str(count), count, transcripts) for count in (SMALL, LARGE))
        print_sizes(work, large, transcripts)
        settle()
        print_heading()
        time_commands(small, large, options.repeats)
        time_briefs(large, options.repeats)
        time_hooks_before_migration(large, options.repeats)


if __name__ == "__main__":
    main()
