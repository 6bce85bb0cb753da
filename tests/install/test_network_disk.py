"""`doctor` warns of a home on a network file system."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from consolidator.home.config import Home
from consolidator.install import doctor
from consolidator.install.network_disk import network_type

LINUX = """\
/dev/sda1 / ext4 rw 0 0
systemd-1 /my\\040homes autofs rw 0 0
files:/homes /my\\040homes nfs4 rw 0 0
/dev/sdb1 /my\\040homes/ann/local ext4 rw 0 0
"""
MACOS = """\
/dev/disk3s1 on / (apfs, local)
//ann@files/homes on /my homes (smbfs, nodev)
/dev/disk4s1 on /my homes/ann/local (apfs)
"""


@pytest.mark.parametrize(("table", "kind"), [(LINUX, "nfs4"), (MACOS, "smbfs")])
def test_the_innermost_mount_decides(table, kind):
    folders = ("/my homes/ann/store", "/my homes/ann/local/store", "/my homes2/store")
    assert [network_type(Path(folder), table) for folder in folders] == [kind, "", ""]


def test_doctor_names_it_as_a_problem(product, monkeypatch):
    monkeypatch.setattr(doctor, "mount_table", lambda _: f"files:/homes {product.root} nfs rw 0 0")
    environment = product.env | {"PATH": ""}
    findings = doctor.examine(Home.from_environment(environment), environment, datetime.now(UTC), "linux")
    (finding,) = (finding for finding in findings if finding.check == "disk")
    assert finding.status == "problem" and "(nfs)" in finding.message
