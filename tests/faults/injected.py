"""Faults. Each function gives a call that sets its fault up in a command's own process."""

import errno
import json
import os
import resource
import signal
import sys
import time
from datetime import datetime, timedelta

import apsw

from consolidator.app import opening as context
from consolidator.store.landing.landing import Landing

FILLED = "(the disk has filled)"
_kept_alive = []


def size_limit(size):
    """The kernel refuses to write past this size, also for git."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def full_disk(at):
    """From the step numbered `at`, nothing can be written.

    A step is an opening for writing, a sync, a rename, a new folder, a start of git, or SQLite's writes up to a sync.
    """
    steps, is_writing = 0, False

    def is_full():
        nonlocal steps
        steps += 1
        if steps == at:
            size_limit(0)()
            print(FILLED, file=sys.stderr)
        return steps >= at

    def refuse_if_full():
        if is_full():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def audit(event, arguments):
        if event == "os.rename" or (event == "os.mkdir" and not os.path.exists(arguments[0])):
            refuse_if_full()
        elif event == "subprocess.Popen" or (event == "open" and arguments[2] & os.O_CREAT):
            is_full()  # as on a real disk, the file is made, and writing to it fails

    class File(apsw.VFSFile):
        def xWrite(self, data, offset):
            nonlocal is_writing
            if steps >= at or (not is_writing and is_full()):
                raise apsw.FullError("database or disk is full")
            is_writing = True
            super().xWrite(data, offset)

        def xSync(self, flags):
            nonlocal is_writing
            is_writing = False
            super().xSync(flags)

    class Disk(apsw.VFS):
        def xOpen(self, name, flags):
            return File("unix", name, flags)

    def set_up():
        sync = os.fsync
        os.fsync = lambda descriptor: refuse_if_full() or sync(descriptor)
        sys.addaudithook(audit)
        sys.unraisablehook = lambda _: None  # apsw reports a write that fails while a connection closes
        _kept_alive.append(Disk("filling", "unix", makedefault=True))

    return set_up


def read_only(folder):
    """As a read-only mount, which binds root too."""

    def is_inside(path):
        return isinstance(path, str | os.PathLike) and f"{path}/".startswith(f"{folder}/")

    def audit(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.remove", "os.chmod")) and any(map(is_inside, arguments[:2])):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), arguments[0])

    def set_up():
        access = os.access
        os.access = lambda path, mode: not (mode & os.W_OK and is_inside(path)) and access(path, mode)
        sys.addaudithook(audit)

    return set_up


def killed_after_the_commit():
    """When a landing's changes are pending, and no file is in place yet."""
    Landing._apply = lambda *_: os.kill(os.getpid(), signal.SIGKILL)


def clock(**offset):
    shift = timedelta(**offset)

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + shift

    def set_up():
        real = time.time
        context.datetime, time.time = Shifted, lambda: real() + shift.total_seconds()

    return set_up


def event(product, name, session="live", **fields):
    return json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(product.root), **fields})
