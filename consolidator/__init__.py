"""Turns coding-agent sessions into a small, trustworthy, local Markdown memory."""

import os

__version__ = "0.2.0"


def build_id() -> str:
    """Changes with every installation, so that no cache outlives an upgrade from one commit to another."""
    status = os.stat(__file__)
    return f"{__version__}:{status.st_ino}:{status.st_mtime_ns}"
