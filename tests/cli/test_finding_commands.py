import os
import subprocess
import sys

import pytest

from consolidator.cli.commands import COMMANDS
from tests.builders import DECIDED_QUEUE, spool


def test_help_lists_every_command_once_under_its_task(product):
    shown = product.ok("--help").stdout
    rows = shown[shown.index("Get started:") :].splitlines()
    assert sorted(row.split()[0] for row in rows if row[:2] == "  " and row[2] != " ") == sorted(COMMANDS)
    assert shown.index("Look things up:") < shown.index("  search ") < shown.index("Repair:")


def test_consolidate_is_run(product):
    assert product.json("consolidate", product.write("in.jsonl", spool(DECIDED_QUEUE)))["sessions"] == 1


def test_install_instructions_writes_the_snippet_alone(product):
    mine = product.write(".codex/AGENTS.md", "# Mine\n")
    assert product.json("install-instructions", "codex", "--dry-run")["changes"]
    assert mine.read_text() == "# Mine\n"
    product.ok("install-instructions", "codex")
    assert mine.read_text().startswith("# Mine\n\n<!-- consolidator:begin -->")
    assert sorted(os.listdir(mine.parent)) == ["AGENTS.md", "AGENTS.md.before-consolidator"]
    assert product.ok("install-instructions", "codex").stdout == "Nothing to change.\n"
    product.ok("uninstall", "codex")
    assert mine.read_text() == "# Mine\n"


def test_a_project_gets_instructions_only_for_a_client_that_is_named(product):
    (product.root / ".cursor").mkdir()
    project = product.write("ferry/README", "").parent
    assert "install-instructions cursor" in product.ok("install-instructions", cwd=project, PATH="").stdout
    assert os.listdir(project) == ["README"]
    (change,) = product.json("install-instructions", "cursor", cwd=project)["changes"]
    assert change["path"].startswith(str(project))


@pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4")
@pytest.mark.parametrize(("typed", "offered"), [("sea", "search"), ("run --dr", "--dry-run"), ("install cod", "codex")])
def test_bash_completes(product, typed, offered):
    script = f"""eval "$(consolidator completion)"
        COMP_WORDS=(consolidator {typed}) COMP_CWORD={len(typed.split())}
        _consolidator_completion consolidator
        echo "${{COMPREPLY[@]}}" """
    variables = {"SHELL": "/bin/bash", "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath])}
    done = subprocess.run(["bash", "-c", script], env=product.env | variables, capture_output=True, text=True)
    assert done.stdout.split() == [offered], done.stderr


def test_an_unknown_shell_is_asked_for(product):
    assert "bash, zsh, fish" in product.call("completion", SHELL="/bin/tcsh").stderr
