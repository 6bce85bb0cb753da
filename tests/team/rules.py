"""A teammate's files, and what this user's agents are told."""

import itertools

from tests.checkouts import brief

PNPM = "Use pnpm, never npm."
NPM = "Use npm, never pnpm."
_sessions = itertools.count()


def put(repo, reminder=PNPM, name="pnpm.md", more=""):
    path = repo / ".consolidator/rules" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"reminder: {reminder}\nkeywords: pnpm, npm install\ntriggers: npm\n{more}", "utf-8")
    return path


def waiting(product, repo):
    return [item for item in product.json("review", cwd=repo) if item["type"] == "team"]


def accept(product, repo):
    (item,) = waiting(product, repo)
    return product.json("review", "--accept", item["id"], cwd=repo)


def hook(product, repo, event, **fields):
    return product.context(event, cwd=str(repo), session_id=f"live{next(_sessions)}", **fields)


def reminded(product, repo):
    return hook(product, repo, "UserPromptSubmit", prompt="Run npm install, or pnpm")


def told(product, repo):
    """Through each way in which a rule reaches an agent."""
    return [
        brief(product, repo),
        reminded(product, repo),
        hook(product, repo, "PreToolUse", tool_name="Bash", tool_input={"command": "npm install"}),
        product.ok("search", "pnpm", cwd=repo).stdout,
        product.ok("list", "--kind", "feedback", cwd=repo).stdout,
    ]


def is_served(product, repo, reminder=PNPM):
    found = {reminder in text for text in told(product, repo)}
    assert len(found) == 1, told(product, repo)
    return found.pop()
