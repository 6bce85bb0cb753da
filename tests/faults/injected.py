"""Faults, for `fault=` of a product's command. Each is a picklable call that runs in the command's own process.

A fault that takes arguments is a function which returns that call.
"""

import errno
import json
import os
import resource
import signal
import subprocess
import sys
import time
from datetime import datetime, timedelta
from functools import partial

import apsw

from consolidator.app import opening
from consolidator.entries.drafts import Drafts
from consolidator.store.landing.landing import Landing

FILLED = "(the disk has filled)"
STARTED = "(a process was started)"
_kept_alive = []


def size_limit(size):
    """The kernel refuses to write past this size, also for git."""
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def full_disk(at):
    """From the step numbered `at`, nothing can be written.

    A step is an opening for writing, a sync, a rename, a new folder, a start of git, or SQLite's writes up to a sync.
    """
    return partial(_fill_the_disk, at)


def _fill_the_disk(at):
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

    def fsync(descriptor, real=os.fsync):
        refuse_if_full()
        real(descriptor)

    os.fsync = fsync
    sys.addaudithook(audit)
    sys.unraisablehook = lambda _: None  # apsw reports a write that fails while a connection closes
    _kept_alive.append(Disk("filling", "unix", makedefault=True))


def read_only(folder):
    """As a read-only mount, which binds root too."""
    return partial(_refuse_writes_in, folder)


def _refuse_writes_in(folder):
    def is_inside(path):
        return isinstance(path, str | os.PathLike) and f"{path}/".startswith(f"{folder}/")

    def audit(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.remove", "os.chmod")) and any(map(is_inside, arguments[:2])):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS), arguments[0])

    def access(path, mode, real=os.access):
        if mode & os.W_OK and is_inside(path):
            return False
        return real(path, mode)

    os.access = access
    sys.addaudithook(audit)


def kill_after_the_commit(product, *command):
    """Runs the command until its landing's changes are pending, and no file is in place yet."""
    assert product.call(*command, fault=_die_before_applying).returncode == -signal.SIGKILL


def _die_before_applying():
    Landing._apply = lambda *_: signal.raise_signal(signal.SIGKILL)


def killed_before_saving_drafts():
    Drafts.save = lambda *_: signal.raise_signal(signal.SIGKILL)


def clock(**offset):
    return partial(_shift_the_clock, timedelta(**offset))


def _shift_the_clock(shift):
    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + shift

    real = time.time
    time.time = lambda: real() + shift.total_seconds()
    opening.datetime = Shifted


def no_new_process():
    """Says STARTED on standard error in place of starting one."""
    subprocess.Popen = lambda *_, **__: print(STARTED, file=sys.stderr, flush=True)


def together(*faults):
    return partial(_call_each, faults)


def _call_each(faults):
    for fault in faults:
        fault()


def event(product, name, session="live", **fields):
    return json.dumps({"hook_event_name": name, "session_id": session, "cwd": str(product.root), **fields})
