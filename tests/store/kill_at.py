"""Faults that stop a command at one of its steps. As a script, it runs the CLI and kills it at the step $KILL_AT.

A step is the moment before each commit, sync, rename, removal and call of git, and has a number from 1. The step
`commit` is the moment after the landing's commit point.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

from consolidator.cli.main import main
from consolidator.store.db import database
from consolidator.store.landing import landing

PAUSED = "(paused)\n"


def killed_at(step):
    return partial(_act_at, str(step), partial(signal.raise_signal, signal.SIGKILL))


def paused_at(step):
    """The command says PAUSED on standard error, and waits to be killed."""
    return partial(_act_at, str(step), _pause)


def kills_when_it_wants_the_lock(pid):
    return partial(_kill_at_first_flock, pid)


def _pause():
    sys.stderr.write(PAUSED)
    signal.pause()


def _kill_at_first_flock(pid):
    victims = [pid]

    def audit(event, _):
        if event == "fcntl.flock" and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    sys.addaudithook(audit)


def _act_at(target, act):
    steps = 0

    def step():
        nonlocal steps
        steps += 1
        if str(steps) == target:
            act()

    def counted(function):
        def wrapped(*arguments, **options):
            step()
            return function(*arguments, **options)

        return wrapped

    @contextmanager
    def transaction(db, real=database.transaction):
        with real(db):
            yield
            step()
        if target == "commit" and database.rows(db, "SELECT 1 FROM changes WHERE pending"):
            act()

    for name in ("fsync", "replace", "rename", "unlink"):
        setattr(os, name, counted(getattr(os, name)))
    subprocess.run = counted(subprocess.run)
    database.transaction = landing.transaction = transaction


if __name__ == "__main__":
    killed_at(os.environ["KILL_AT"])()
    main()
