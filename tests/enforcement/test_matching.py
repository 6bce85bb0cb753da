from pathlib import Path

import pytest

from consolidator.enforcement.calls import Call, Place
from consolidator.enforcement.checks import Check, Enforced
from consolidator.enforcement.judging import Judge
from consolidator.enforcement.lines import options_of, stated_checks, with_checks
from consolidator.enforcement.progress import Progress
from consolidator.model import Note
from consolidator.upkeep.check_suggestions import suggest_checks


def is_denied(check, top, tool="Bash", progress=None, **arguments):
    call = Call(tool, arguments, Place(str(top), [str(top)], "/home/dev", on_disk=True))
    judge = Judge(lambda: progress or Progress([]))
    return bool(judge.before_call(Enforced({"id": "a", "scope": "shop"}), check, call))


@pytest.mark.parametrize(
    ("named", "denied", "allowed"),
    [
        ("npm", ["npm", "ls | npm ci"], ["pnpm i", "which npm", "cat npm"]),
        ("npm install", ["npm i x", "npm --prefix web install"], ["npm run install", "npm test", "npm help install"]),
        ("git push", ["git -C x push", "git -c a=b --no-pager push"], ["git stash push", "git commit -m push"]),
        ("git push --force", ["git push origin -f", "git push -uf"], ["git push --force-with-lease", "git push"]),
        ("git push main", ["git push origin main"], ["git push origin main-menu"]),
        ("git commit --no-verify", ["git commit -nm x"], ["git commit -m --no-verify", "git commit -m '-n'"]),
        ("git add .", ["git add ./", "git add ."], ["git add .env"]),
        ("rm -rf", ["rm -fr x", "rm -R --force x"], ["rm -r x"]),
        ("pip install", ["python -m pip install x", "pip3 install x"], ["uv pip install x"]),
        ("sudo", ["CI=1 sudo ls"], ["echo sudo"]),
        ("npx", ["npx tsc"], ["tsc"]),
        ("pnpm run dev", ["pnpm dev"], ["pnpm run dev:docs"]),
        ("./deploy.sh prod*", ["scripts/deploy.sh -v production", "bash deploy.sh prod"], ["./deploy.sh staging"]),
    ],
)
def test_commands(tmp_path, named, denied, allowed):
    check = Check("deny-command", named)
    assert [line for line in denied + allowed if is_denied(check, tmp_path, command=line)] == denied


@pytest.mark.parametrize(
    ("glob", "denied", "allowed"),
    [
        (
            "migrations/**",
            [
                "echo > db/migrations/1.sql",
                "cd migrations && rm a",
                "rm -r migrations",
                "mv migrations/a b",
                "tee link/a",
            ],
            ["cat migrations/a", "cp migrations/a b", "touch migrations.md", "touch /tmp/migrations/a", "touch a"],
        ),
        ("./db/schema.rb", ["sed -i s/a/b/ db/schema.rb", "rm -rf db"], ["touch test/db/schema.rb", "touch db"]),
        ("*.{lock,sum}", ["touch a/go.sum", "touch x/../uv.lock"], ["touch lock"]),
        ("app/[id]/", ["touch 'app/[id]/page.tsx'"], ["touch app/i/page.tsx"]),
        ("~/.zshrc", ["echo x >> ~/.zshrc", "echo x >> $HOME/.zshrc"], ["touch .zshrc"]),
    ],
)
def test_protected_paths(tmp_path, glob, denied, allowed):
    top = tmp_path / "migrations" / "shop"
    (top / "migrations").mkdir(parents=True)
    (top / "link").symlink_to("migrations")
    assert [line for line in denied + allowed if is_denied(Check("protect", glob), top, command=line)] == denied


def test_only_text_that_an_edit_adds_is_forbidden(tmp_path):
    (tmp_path / "a.ts").write_text("x as any\ny as string\n", "utf-16")

    def adds(tool, **arguments):
        return is_denied(Check("forbid-text", "as any", "*.ts"), tmp_path, tool, **arguments)

    def patch(lines):
        return f"*** Begin Patch\n*** Update File: a.ts\n@@\n{lines}\n*** End Patch"

    assert adds("Write", file_path="b.ts", content="z as any;")
    assert adds("Write", file_path="a.ts", content="x as any\nz as any")
    assert adds("Edit", file_path="a.ts", old_string="string", new_string="any")
    assert adds("MultiEdit", file_path="a.ts", edits=[{"old_string": "string", "new_string": "T, z as any"}])
    assert adds("apply_patch", command=patch("+z as any"))
    assert adds("Bash", command=f"apply_patch <<'E'\n{patch('+z as any')}\nE")
    for line in ("echo 'z as any' >> a.ts", "cat <<E | tee b.ts\nz as any\nE", "sed -i 's/as string/as any/' a.ts"):
        assert adds("Bash", command=line), line
    assert not adds("Write", file_path="a.ts", content="// kept\nx as any")
    assert not adds("Write", file_path="a.md", content="z as any")
    assert not adds("Write", file_path="b.ts", content="it has anything")
    assert not adds("Edit", file_path="a.ts", old_string="x as any", new_string="w as any")
    assert not adds("apply_patch", command=patch(" x as any\n+z"))
    for line in ("grep 'as any' a.ts > b.ts", "sed -i 's/as any/as T/' a.ts"):
        assert not adds("Bash", command=line), line


def test_a_line_may_run_the_required_command_itself(tmp_path):
    allowed = ["make lint && git add . && git commit", "set -e; make lint; git commit", "echo git commit", "git push"]
    denied = ["git commit", "make lint; git commit", "make lint | tail && git commit", "make lint || git commit"]
    denied += ["git commit && make lint", "make lint && touch a && git -C . commit", "make -n lint && git commit"]
    check = Check("require", "make lint", "commit")
    assert [line for line in denied + allowed if is_denied(check, tmp_path, command=line)] == denied


@pytest.mark.parametrize(
    ("rule", "suggested"),
    [
        ("Use pnpm, never npm.", ["--deny-command npm"]),
        ("npm ではなく pnpm を使う。", ["--deny-command npm"]),
        ("Never run `git reset --hard`.", ["--deny-command 'git reset --hard'"]),
        ("Use `uv add` instead of `pip install`.", ["--deny-command 'pip install'"]),
        ("Never edit files under migrations/.", ["--protect 'migrations/**'"]),
        ("Do not edit `package-lock.json` by hand.", ["--protect package-lock.json"]),
        ("`schema.rb` を編集しないこと。", ["--protect schema.rb"]),
        ("Never use `as any` in TypeScript.", ["--forbid-text 'as any' --in '*.{ts,tsx}'"]),
        ("Run make lint before committing.", ["--require 'make lint' --before commit"]),
        ("Never push without running `npm run check`.", ["--require 'npm run check' --before push"]),
        ("Run uv run pytest before you say you are done.", ["--require 'uv run pytest' --before finish"]),
        ("コミットする前に make lint を実行する。", ["--require 'make lint' --before commit"]),
        ("Never push to main.", ["--hold"]),
        ("Never run `git push` without asking.", ["--hold"]),
        ("Make sure the diff is small before committing.", ["--hold"]),
        ("Round child fares down.", []),
    ],
)
def test_suggestions(rule, suggested):
    assert list(map(options_of, suggest_checks(Note(Path("a.md"), "", "feedback", reminder=rule)))) == suggested


@pytest.mark.parametrize(
    "rule", ["Use `uv run pytest`, never `pytest`.", "Never use `print` in the billing module.", "Never read `.env`."]
)
def test_no_check_is_suggested_that_would_deny_what_the_rule_allows(rule):
    assert {check.kind for check in suggest_checks(Note(Path("a.md"), "", "feedback", reminder=rule))} <= {"hold"}


@pytest.mark.parametrize("text", ["---\nname: a\n---\n\nreminder: Moor.\n\nWhy.\n", "```\nenforce: --hold\n```\n"])
def test_lines_read_back_as_written(text):
    checks = [Check("forbid-text", 'it\'s "--in" <b>', "*.ts"), Check("require", "make 検査", "pr")]
    assert stated_checks(text) == []
    assert stated_checks(with_checks(text, checks)) == checks
    assert with_checks(with_checks(text, checks), []).strip() == text.strip()
