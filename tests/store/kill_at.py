"""Runs the real CLI, and kills it with SIGKILL at the step numbered $KILL_AT.

A step is the moment before each commit, sync, rename, removal and call of git. `commit` means the moment
after the landing's commit point.
"""

import os
import signal
import subprocess
from contextlib import contextmanager

from consolidator.cli.main import main
from consolidator.store.db import database
from consolidator.store.landing import landing

TARGET = os.environ["KILL_AT"]
steps = 0


def step():
    global steps
    steps += 1
    if str(steps) == TARGET:
        os.kill(os.getpid(), signal.SIGKILL)


def stepping(function):
    def wrapped(*arguments, **options):
        step()
        return function(*arguments, **options)

    return wrapped


@contextmanager
def transaction(db, real=database.transaction):
    with real(db):
        yield
        step()
    if TARGET == "commit" and database.rows(db, "SELECT 1 FROM changes WHERE pending"):
        os.kill(os.getpid(), signal.SIGKILL)


for name in ("fsync", "replace", "rename", "unlink"):
    setattr(os, name, stepping(getattr(os, name)))
subprocess.run = stepping(subprocess.run)
database.transaction = landing.transaction = transaction
main()
