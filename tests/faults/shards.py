"""A test that tries a fault at every step of a command is cut into shards, of which `make test` runs the first."""

import sys

import pytest


def sharded(count):
    """Gives the test `steps`, which holds every `count`th step number. The test stops when the command has no more."""
    shards = []
    for first in range(1, count + 1):
        marks = [] if first == 1 else [pytest.mark.slow]
        shards.append(pytest.param(range(first, sys.maxsize, count), id=f"{first} of {count}", marks=marks))
    return pytest.mark.parametrize("steps", shards)
