import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidator.tool_calls import shell
from consolidator.tool_calls.runs import commands_and_paths, runs_in

PIECES = ["git", "a", "-n", "2", "$x", "&&", "||", "|", ";", "2>&1", ">", ">>", "'20'", '"b"', "''", "'c d'", "#", "&"]

MESSAGE = "git commit -m \"$(cat <<'EOF'\nDon't (ever\n\nyarn add x, `yarn add` or $(yarn add)\nEOF\n)\""


@pytest.mark.parametrize(
    "line",
    [
        "yarn add x",
        "ls | yarn add x",
        "(cd web && yarn add x)",
        "{ yarn add x; }",
        "bash -c 'yarn add x'",
        "sh -euc \"cd web; bash -lc 'yarn add x'\"",
        "bash <<'EOF'\nyarn add x\nEOF",
        "echo $(yarn add x)",
        'echo "it\'s $(echo $(yarn add x))"',
        "echo `yarn add x`",
        "OUT=$(yarn add x)",
        "diff <(yarn add x) old",
        "CI=1 env -u DEBUG yarn add x",
        "sudo -u dev timeout 5 /usr/local/bin/yarn add x",
        "npx yarn@1 add x",
        "\\yarn 'add' \\\n x",
        "eval 'yarn add x'",
        "echo x | xargs -n 1 yarn add",
        "find . -name web -exec yarn add x \\;",
        "while yarn add x; do :; done",
        "for p in a b; do yarn add $p; done",
        f"{MESSAGE} && yarn add x",
    ],
)
def test_a_command_is_found_wherever_the_shell_would_run_it(line):
    assert ["yarn", "add"] in [words[:2] for words in commands_and_paths(line)[0]]


@pytest.mark.parametrize(
    "line",
    [
        "echo 'yarn add'",
        "echo yarn add",
        "echo '$(yarn add) `yarn add`'",
        'echo "\\$(yarn add) \\`yarn add\\`"',
        "git commit -m 'a; yarn add x'",
        MESSAGE,
        "cat > notes.md <<EOF\nyarn add x\nEOF",
        "bash setup.sh <<EOF\nyarn add x\nEOF",
        "grep -c 'yarn add' README.md",
        "ls # && yarn add x",
        "command -v yarn add",
    ],
)
def test_text_is_not_a_command(line):
    assert "yarn" not in [words[0] for words in commands_and_paths(line)[0]]


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("cd db && echo x > a.sql 2>/dev/null", ["db/a.sql"]),
        ("(cd db; touch a); touch b", ["db/a", "b"]),
        ("sed -i '' 's/a/b/' x.py; sed -n 1p y.py; grep -i a z.py", ["x.py"]),
        ("perl -pi -e 's/a/b/' x.py", ["x.py"]),
        ("cp a b; mv c d/; git rm e; git rm --cached f", ["b", "c", "d/c", "e"]),
        ("bash -c 'ls | tee -a log'", ["log"]),
    ],
)
def test_the_paths_that_a_line_changes(line, paths):
    assert commands_and_paths(line)[1] == paths


@pytest.mark.parametrize(
    ("line", "decides"),
    [
        ("make", True),
        ("cd a; make 2>&1 && ls | wc", True),
        ("bash -c 'make && ls'\n", True),
        ("set -eo pipefail; make | tail; ls", True),
        ("make | tail", False),
        ("make; ls", False),
        ("make || true", False),
        ("true || make", False),
        ("make &", False),
        ("! make", False),
        ("echo $(make)", False),
    ],
)
def test_whether_a_line_that_passed_shows_that_its_command_passed(line, decides):
    assert [run.ends_line for run in runs_in(line) if run.words == ["make"]] == [decides]


_PIECES = [*"'\"`\\()|&;<> \n", "$(", "<<E", "bash -c ", "cd ", "sed -i ", "s/", "mv ", "xargs ", "sudo ", "a"]


@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join))
def test_any_line_can_be_read(line):
    commands, paths = commands_and_paths(line)
    assert all(commands) and all(paths)


@given(st.lists(st.sampled_from(PIECES), max_size=7))
def test_the_quick_reading_of_a_plain_line_is_the_same_as_the_full_one(pieces):
    def fields(commands):
        return [[getattr(command, name) for name in shell.Command.__slots__] for command in commands]

    line = " ".join(pieces)
    assert fields(shell.split_commands(line)) == fields(shell._split_any(line))
