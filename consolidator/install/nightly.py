"""Schedules a nightly `run`: a systemd user timer, a launchd agent or a cron line."""

import os
import plistlib
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from consolidator.clients import all_clients
from consolidator.errors import UserError
from consolidator.files.text import read_text
from consolidator.home import paths
from consolidator.home.commands import program
from consolidator.home.config import Home, load_config
from consolidator.install.parts import FileEdit, apply
from consolidator.llm.last_runs import STARTED_BY

_HOUR, _MINUTE = 3, 30
_CRON_MARK = "# consolidator nightly"
_TIMER = "consolidator.timer"
_AGENT = "local.consolidator.nightly"
_SCHEDULER_PATH = "/usr/bin:/bin"
# What a scheduler gives its jobs. The last two let a key command reach the desktop's keyring.
_SCHEDULER_VARIABLES = ("HOME", "USER", "LOGNAME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")


@dataclass
class Schedule:
    """The planned changes that set the nightly run up, or remove it."""

    scheduler: str
    edits: list[FileEdit] = field(default_factory=list)
    commands: list[list[str]] = field(default_factory=list)
    crontab: str | None = None
    shown: str = ""
    """The cron line, to show to the user."""


class Nightly:
    """Plans and makes the changes to the user's scheduler."""

    def __init__(self, home: Home, environment: Mapping[str, str], platform: str) -> None:
        self._home = home
        self._environment = environment
        self._platform = platform
        self._marker = home.root / paths.NIGHTLY

    @property
    def scheduler(self) -> str:
        """The one that was set up, if any."""
        return self._marked()[0]

    def _marked(self) -> tuple[str, str]:
        """The scheduler, and the PATH that the job was given."""
        scheduler, _, path = (read_text(self._marker) or "").strip().partition("\n")
        return scheduler, path

    def job_environment(self) -> dict[str, str]:
        """The variables that the job has, or would have if it were set up now, as far as the model needs them."""
        scheduler, path = self._marked()
        names = _SCHEDULER_VARIABLES[:3] if scheduler == "cron" else _SCHEDULER_VARIABLES
        given = {name: self._environment[name] for name in names if name in self._environment}
        return given | {"PATH": (path if scheduler else self._path_for_model()) or _SCHEDULER_PATH}

    def _path_for_model(self) -> str:
        """A PATH with the programs that the model's settings name, if any. A cron line has no room for the shell's."""
        try:
            config = load_config(self._home)
        except UserError:
            return ""
        names = ["claude", "node"] if config.llm_provider == "claude-cli" else config.llm_key_command.split()
        found = [shutil.which(name, path=self._environment.get("PATH", "")) for name in names]
        folders = [os.path.dirname(os.path.abspath(path)) for path in found if path]
        return ":".join(dict.fromkeys([*folders, *_SCHEDULER_PATH.split(":")])) if folders else ""

    def _call(self, command: list[str], stdin: str | None = None) -> subprocess.CompletedProcess[str] | None:
        path = shutil.which(command[0], path=self._environment.get("PATH", ""))
        if path is None:
            return None
        return subprocess.run(
            [path, *command[1:]], input=stdin, env=self._environment, capture_output=True, text=True, timeout=30
        )

    def _call_or_raise(self, command: list[str], stdin: str | None = None) -> None:
        done = self._call(command, stdin)
        if done is None or done.returncode:
            raise UserError(f"`{shlex.join(command)}` failed: {done.stderr.strip() if done else 'not found'}")

    def _available(self) -> str:
        if self._platform == "darwin":
            return "launchd"
        if (probe := self._call(["systemctl", "--user", "show-environment"])) and probe.returncode == 0:
            return "systemd"
        if shutil.which("crontab", path=self._environment.get("PATH", "")):
            return "cron"
        raise UserError("There is no systemd user session and no crontab. Have your scheduler call `consolidator run`.")

    def plan(self, installing: bool) -> Schedule | None:
        scheduler = self.scheduler or (self._available() if installing else "")
        if not scheduler:
            return None
        home = self._home
        # A scheduler has none of the shell's variables.
        variables = {"CONSOLIDATOR_HOME": str(home.root), STARTED_BY: "nightly"}
        if path := self._path_for_model():
            variables["PATH"] = path
        for client in all_clients():
            variables |= client.nightly_variables(home)
        command = [
            "/usr/bin/env",
            *(f"{name}={value}" for name, value in variables.items()),
            *program("consolidator", "consolidator"),
            "run",
        ]
        if scheduler == "cron":
            return self._cron(command, installing)
        files, start, stop = self._systemd(command) if scheduler == "systemd" else self._launchd(command)
        edits = [
            FileEdit(path, read_text(path), text if installing else None, "nightly run") for path, text in files.items()
        ]
        edits = [edit for edit in edits if edit.before != edit.after]
        if installing and self.scheduler and not edits:
            return Schedule(scheduler)
        return Schedule(scheduler, edits, start if installing else stop)

    def _systemd(self, command: list[str]) -> tuple[dict[Path, str], list[list[str]], list[list[str]]]:
        """The files to write, the commands that start the job, and those that stop it."""
        folder = Path(self._environment.get("XDG_CONFIG_HOME") or self._home.user / ".config") / "systemd" / "user"
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
        line = " ".join(f'"{word.translate(escapes)}"' for word in command)
        unit = "[Unit]\nDescription=Consolidate coding-agent sessions\n\n"
        timer = (
            f"[Timer]\nOnCalendar=*-*-* {_HOUR:02}:{_MINUTE}\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n"
        )
        files = {
            folder / "consolidator.service": f"{unit}[Service]\nType=oneshot\nExecStart={line}\n",
            folder / _TIMER: unit + timer,
        }
        control = ["systemctl", "--user"]
        return (
            files,
            [[*control, "daemon-reload"], [*control, "enable", "--now", _TIMER]],
            [[*control, "disable", "--now", _TIMER]],
        )

    def _launchd(self, command: list[str]) -> tuple[dict[Path, str], list[list[str]], list[list[str]]]:
        path = self._home.user / "Library" / "LaunchAgents" / f"{_AGENT}.plist"
        agent = {
            "Label": _AGENT,
            "ProgramArguments": command,
            "StartCalendarInterval": {"Hour": _HOUR, "Minute": _MINUTE},
        }
        return (
            {path: plistlib.dumps(agent).decode()},
            [["launchctl", "load", str(path)]],
            [["launchctl", "unload", str(path)]],
        )

    def _cron(self, command: list[str], installing: bool) -> Schedule:
        listed = self._call(["crontab", "-l"])
        if listed is None or (listed.returncode and "no crontab" not in listed.stderr.lower()):
            raise UserError(
                f"The crontab cannot be read, so it was left alone. {listed.stderr.strip() if listed else ''}"
            )
        line = f"{_MINUTE} {_HOUR} * * * {shlex.join(command)} >/dev/null {_CRON_MARK}".replace("%", "\\%")
        lines = [known for known in listed.stdout.splitlines() if not known.endswith(_CRON_MARK)]
        if installing:
            lines.append(line)
        table = "".join(f"{known}\n" for known in lines)
        return Schedule("cron") if table == listed.stdout else Schedule("cron", crontab=table, shown=line)

    def apply(self, schedule: Schedule, installing: bool) -> None:
        if installing:
            for edit in schedule.edits:
                apply(edit)
        for command in schedule.commands:
            if installing:
                self._call_or_raise(command)
            else:  # the job may have been stopped already
                self._call(command)
        if schedule.crontab is not None:
            self._call_or_raise(["crontab", "-"], schedule.crontab)
        if installing:
            self._home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._marker.write_text(f"{schedule.scheduler}\n{self._path_for_model()}".strip() + "\n", "utf-8")
        else:
            for edit in schedule.edits:
                edit.path.unlink()
            self._marker.unlink(missing_ok=True)
