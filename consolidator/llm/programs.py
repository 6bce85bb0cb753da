"""Runs another program so that neither it nor its children outlive this process."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path


def run_program(
    command: list[str] | str, text: str, environment: Mapping[str, str], folder: Path, timeout: float
) -> subprocess.CompletedProcess[str]:
    """Gives `text` to a program, or to a shell command. Raises `subprocess.TimeoutExpired` or `OSError`."""
    with _process_group() as group:
        return subprocess.run(
            command,
            shell=isinstance(command, str),
            input=text,
            env=environment,
            cwd=folder,
            timeout=timeout,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            process_group=group,
        )


@contextmanager
def _process_group() -> Iterator[int | None]:
    """A process group that is killed on leaving, and also if this process is killed first.

    Its leader waits on a pipe that only this process holds open, and kills the group when the pipe closes.
    """
    if sys.platform == "win32":
        yield None
        return
    leader = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(leader, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0) as watching:
        try:
            yield watching.pid
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(watching.pid, signal.SIGKILL)
