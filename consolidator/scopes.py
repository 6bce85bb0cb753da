"""Where a note holds, and in which order scopes rank. Hooks use this, so it imports nothing.

A scope is a project's slug, or one of `SHARED_SCOPES`.
"""

USER_SCOPE = ""

SHARED_SCOPES = (USER_SCOPE,)
"""The scopes that every project sees, narrowest first."""


def is_shared(scope: str) -> bool:
    return scope in SHARED_SCOPES


def visible_from(project_scopes: list[str]) -> list[str]:
    """The scopes whose notes hold in a project, narrowest first. A project has several slugs after a merge."""
    return [*(scope for scope in project_scopes if not is_shared(scope)), *SHARED_SCOPES]


def breadth(scope: str) -> int:
    """0 for a project, and more for each wider scope."""
    return SHARED_SCOPES.index(scope) + 1 if is_shared(scope) else 0


def widen(scope: str) -> str:
    """The scope that an entry moves to when it also holds outside its own. The widest scope stays as it is."""
    return SHARED_SCOPES[min(breadth(scope), len(SHARED_SCOPES) - 1)]


def scope_name(scope: str) -> str:
    """What an entry's `**Scope:**` line and the `--scope` option call it."""
    return "user" if scope == USER_SCOPE else "project"
