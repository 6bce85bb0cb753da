"""A command on a real pseudo-terminal, where Ctrl-C is a signal."""

import fcntl
import os
import pty
import select
import shutil
import signal
import subprocess
import sys
import termios
import time

CTRL_C = "\x03"


def hide_agents(product):
    """Leaves only git on the PATH, so that no client of this machine is found. Returns the folder."""
    folder = product.root / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    product.env["PATH"] = str(folder)
    return folder


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # tests that were started in the background ignore it


def converse(product, arguments, *steps):
    """Types each step's keys once its text is on the screen. Returns the exit status and all that was shown."""
    screen, terminal = pty.openpty()
    shown = b""

    def read(seconds):
        nonlocal shown
        is_ready = bool(select.select([screen], [], [], seconds)[0])
        shown += os.read(screen, 1 << 16) if is_ready else b""
        return is_ready

    with subprocess.Popen(
        [sys.executable, "-m", "consolidator", *arguments],
        env=product.env | {"TERM": "xterm"},
        cwd=product.root,
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        start_new_session=True,
        preexec_fn=_take_terminal,
    ) as process:
        try:
            deadline, seen = time.monotonic() + 90, 0
            for text, keys in steps:
                while (found := shown.find(text.encode(), seen)) < 0:
                    assert read(0.1) or (process.poll() is None and time.monotonic() < deadline), shown.decode()
                seen = found + len(text)
                # A single letter is read in raw mode, and entering it discards what was typed before.
                while keys.isalpha() and termios.tcgetattr(terminal)[3] & termios.ICANON:
                    time.sleep(0.01)
                if keys == CTRL_C:  # Python misses a signal that comes between its prompt and its read
                    time.sleep(0.5)
                os.write(screen, keys.encode())
            while process.poll() is None:
                assert read(0.1) or time.monotonic() < deadline, shown.decode()
            while read(0):
                pass
        finally:
            process.kill()
            os.close(screen)
            os.close(terminal)
    assert b"Traceback" not in shown and not (product.home / "error.log").exists(), shown.decode()
    return process.returncode, shown.decode()
