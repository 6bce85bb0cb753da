"""Real git checkouts for the tests of projects and of the team scope."""

import itertools

from tests.builders import prompt

RULE = "Use tabs in makefiles."
_sessions = itertools.count()


def checkout(product, name, url=None, first=None):
    """With `url=""` it has no remote."""
    folder = product.write(f"work/{name}/README.md", f"# {name}\n").parent
    product.git("init", "-q", "-b", "main", cwd=folder)
    commit(product, folder, first or f"Start {name}")
    if url != "":
        product.git("remote", "add", "origin", url or f"https://example.com/acme/{name}.git", cwd=folder)
    return folder


def commit(product, folder, message="Change"):
    product.git("add", "-A", cwd=folder)
    product.git("commit", "-q", "-m", message, cwd=folder)


def visit(product, folder):
    """One session in the folder, and a run."""
    number = next(_sessions)
    return product.session([prompt(f"Check the tides of day {number}")], session=f"visit{number}", cwd=str(folder))


def with_rule(product, folder, rule=RULE, keywords="makefile, tabs"):
    visit(product, folder)
    product.remember(rule, keywords=keywords, cwd=folder)
    return folder


def brief(product, folder):
    return product.context("SessionStart", cwd=str(folder), source="startup")
