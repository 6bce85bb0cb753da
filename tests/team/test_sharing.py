"""`share`, `share --agents-md` and `check --team`."""

import json
from pathlib import Path

from tests.builders import prompt
from tests.checkouts import checkout, commit
from tests.fake_secrets import noise
from tests.product import Product
from tests.team.rules import NPM, PNPM, accept, put, reminded, waiting

SESSION = "0b9c1d2e-session"
TOKEN = "gh" + "p_" + noise(36)


def share(product, repo, entry, *options):
    return Path(product.json("share", entry, *options, cwd=repo)["path"])


def refused(product, repo, *arguments):
    done = product.call("share", *arguments, "--json", cwd=repo)
    assert done.returncode == 1, done.stdout
    return done.stdout


def problems(product, repo):
    return [
        problem["rule"]
        for problem in json.loads(product.call("check", "--team", "--json", cwd=repo).stdout)["problems"]
    ]


def test_a_mined_rule_reaches_a_teammate_without_anything_personal(product, repo):
    product.session(
        [prompt("Ugh, my boss hates this. From now on, always use pnpm, never npm.")], session=SESSION, cwd=str(repo)
    )
    entry = product.only("feedback")
    triggers = f"npm, {repo}/web/**, {product.root}/notes/*.md, /Users/dev/x"
    product.ok("review", "--edit", entry, "--triggers", triggers, "--when", "commit")
    entry.write_text(entry.read_text() + f"\nMy own notes are in {product.root}/diary.\n")
    text = share(product, repo, entry, "--why", "CI installs with pnpm.").read_text()
    assert not [word for word in ("boss", "said", SESSION, str(product.root), "/Users", "diary") if word in text]
    assert "triggers: npm, web/**\nwhen: commit\n" in text and "CI installs" in text
    assert not waiting(product, repo) and not problems(product, repo)
    commit(product, repo)

    mate = Product(product.root.with_name("mate"))
    mate.git("clone", "-q", repo, "ferry", cwd=mate.root)
    assert "CI installs" in mate.ok("review", cwd=mate.root / "ferry").stdout
    accepted = accept(mate, mate.root / "ferry")
    assert (accepted["when"], accepted["triggers"], accepted["evidence"]) == (["commit"], ["npm", "web/**"], [])
    assert accepted["reminder"] in reminded(mate, mate.root / "ferry")


def test_sharing_again_updates_the_same_file(product, repo):
    entry = product.remember("依存の追加には `pnpm add *` を使う。", keywords="pnpm, パッケージ", cwd=repo)
    file = share(product, repo, entry)
    assert product.json("share", entry, cwd=repo)["action"] == "unchanged"
    product.ok("review", "--edit", entry, "--reminder", PNPM)
    assert share(product, repo, product.only("feedback")) == file
    assert PNPM in file.read_text() and len(list(file.parent.iterdir())) == 1


def test_what_may_not_be_shared_writes_nothing(product, repo):
    entry = product.remember(PNPM, keywords="pnpm", cwd=repo)
    personal = product.remember("Keep drafts in /home/dev/drafts.", keywords="drafts", cwd=repo)
    assert '"personal"' in refused(product, repo, personal)
    assert '"secret"' in refused(product, repo, entry, "--why", f"Log in with {TOKEN}")
    assert "belongs to" in refused(product, checkout(product, "blog"), entry)
    assert "git checkout" in refused(product, product.root, entry)
    (product.root / "outside").mkdir()
    (repo / ".consolidator").symlink_to(product.root / "outside")
    assert '"path"' in refused(product, repo, entry)
    assert not list((product.root / "outside").iterdir())
    (repo / ".consolidator").unlink()
    theirs = put(repo, NPM)
    assert '"contradiction"' in refused(product, repo, entry)
    assert list(theirs.parent.iterdir()) == [theirs]


def test_the_block_needs_consent_keeps_the_rest_and_takes_no_rule_that_waits(product, repo):
    agents, own = repo / "AGENTS.md", b"\xef\xbb\xbf# Ferry\r\n\r\nBe brief.\r\n"
    agents.write_bytes(own)
    entry, theirs = product.remember("Sort sailings by departure.", keywords="sailings", cwd=repo), put(repo)
    assert not product.json("share", entry, "--agents-md", cwd=repo)["written"] and agents.read_bytes() == own
    assert product.json("share", "--agents-md", "--yes", cwd=repo)["left_out"] == [str(theirs)]
    assert agents.read_bytes().startswith(own) and b"- Sort sailings by departure.\r\n" in agents.read_bytes()
    assert PNPM not in agents.read_text()
    agents.write_bytes(agents.read_bytes() + b"The end.\r\n")
    accept(product, repo)
    product.ok("share", "--agents-md", "--yes", cwd=repo)
    assert PNPM in agents.read_text() and not problems(product, repo)
    theirs.unlink()
    assert problems(product, repo) == ["agents-md"]
    product.ok("share", "--agents-md", "--yes", cwd=repo)
    assert PNPM not in agents.read_text() and agents.read_bytes().endswith(b"end -->\r\nThe end.\r\n")


def test_a_damaged_block_and_a_link_out_of_the_checkout_are_left_alone(product, repo):
    entry, agents = product.remember(PNPM, keywords="pnpm", cwd=repo), repo / "AGENTS.md"
    agents.write_text("<!-- consolidator team rules: begin -->\nMine\n")
    assert "once each" in refused(product, repo, entry, "--agents-md", "--yes")
    agents.unlink()
    agents.symlink_to(product.write("private.md", "Mine\n"))
    assert "left alone" in refused(product, repo, entry, "--agents-md", "--yes")
    assert agents.read_text() == "Mine\n" and not (repo / ".consolidator").exists()


def test_the_lint_needs_no_store_and_finds_leaks_and_clashes(product, repo):
    nowhere = product.root / "no-store"
    put(repo).with_name("README.md").write_text("Our rules.\n")
    (repo / "api").mkdir()
    assert product.json("check", "--team", cwd=repo / "api", CONSOLIDATOR_HOME=nowhere)["rules"] == 1
    assert not nowhere.exists()
    put(
        repo, NPM, "quoted.md", "\n**Why:** On 2026-03-01 the user said:\n> No\n<!-- session: s1 -->\nSee /home/dev/x\n"
    )
    assert problems(product, repo) == ["personal", "personal", "contradiction"]
