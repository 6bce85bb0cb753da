"""A project with no remote, on a machine that synced before it first worked there."""

import pytest

from consolidator.model import Session
from consolidator.store.projects import Projects
from consolidator.store.records import Project
from tests.checkouts import RULE, brief, checkout, visit, with_rule
from tests.sync.machines import converge, machines_at


@pytest.mark.slow
def test_a_clone_gets_the_projects_rules_and_a_namesake_does_not(tmp_path):
    one, other = machines_at(tmp_path, 2)
    original = with_rule(one, checkout(one, "ferry", url=""))
    converge(one, other)
    namesake = checkout(other, "ferry", url="", first="Start something else")
    visit(other, namesake)
    other.git("clone", "-q", original, "src/ferry", cwd=other.root)
    clone = other.root / "src/ferry"
    visit(other, clone)
    assert RULE in brief(other, clone) and RULE not in brief(other, namesake)
    converge(other, one)
    assert sorted(project["sessions"] for project in one.json("projects")) == [1, 2]


def test_a_plain_folder_is_known_by_its_path_from_the_home_folder(tmp_path):
    def found(name):
        folder = tmp_path.resolve() / "home/dev" / name
        folder.mkdir(parents=True)
        return projects.find(Session("", "", str(folder), str(folder), str(folder), "", on_disk=True))

    projects = Projects([Project("notes", folders=[str(tmp_path.resolve() / "Users/me/notes")])])
    assert found("notes").slug == "notes" and found("work/notes") is None
