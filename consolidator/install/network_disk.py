"""Finds out whether the home is on a network file system, where SQLite's write-ahead log does not work."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_NETWORK_TYPES = {
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "9p", "ceph", "lustre", "gpfs",
    "fuse.sshfs", "fuse.glusterfs", "fuse.rclone",
}  # fmt: skip


def mount_table(platform: str) -> str:
    """As Linux or macOS lists it. Empty if it cannot be had."""
    with suppress(OSError, subprocess.SubprocessError):
        if platform == "darwin":
            return subprocess.run(["/sbin/mount"], capture_output=True, timeout=5).stdout.decode(errors="replace")
        return Path("/proc/self/mounts").read_text("utf-8", "replace")
    return ""


def network_type(folder: Path, table: str) -> str:
    """The type of the file system that holds `folder`, if that is a network's."""
    if folder.drive.startswith("\\\\"):  # on Windows, a resolved path on a mapped drive begins so too
        return "a Windows share"
    holding = {Path(point): kind for point, kind in _mounts(table) if folder.is_relative_to(point)}
    kind = holding[max(holding, key=lambda point: len(point.parts))] if holding else ""
    return kind if kind in _NETWORK_TYPES else ""


def _mounts(table: str) -> Iterator[tuple[str, str]]:
    """Each mount point with its type. A later one covers an earlier one at the same point."""
    for line in table.splitlines():
        if line.endswith(")"):  # macOS: DEVICE on POINT (TYPE, OPTIONS)
            point, _, details = line.partition(" on ")[2].rpartition(" (")
            yield point, details.rstrip(")").partition(",")[0]
        elif len(fields := line.split(" ")) > 2:
            yield re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), fields[1]), fields[2]
