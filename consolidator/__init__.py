"""Turns coding-agent sessions into a small, trustworthy, local Markdown memory."""

import os

__version__ = "0.2.0"


def _installed_build() -> str:
    try:
        status = os.stat(__file__)
    except OSError:
        return __version__
    return f"{__version__}:{status.st_ino}:{status.st_mtime_ns}"


BUILD_ID = _installed_build()
"""Changes with every installation, so that no cache outlives an upgrade from one commit to another.

It is read once: a server that runs on after an upgrade must not pass its results off as those of the new code.
"""


def was_replaced() -> bool:
    """Whether the program was upgraded or removed since this process started."""
    return _installed_build() != BUILD_ID
