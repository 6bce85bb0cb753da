"""A check, and the record of the checks that the user has switched on for one entry."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ACTS = {
    "commit": "a commit",
    "push": "a push",
    "pr": "a pull request",
    "merge": "a merge",
    "release": "a release",
    "finish": "the end of a turn",
}
"""What a command can be required before."""


class Check:
    """One thing that the hook tests. `kind` is the name of its option of `enforce`, such as `deny-command`."""

    __slots__ = ("detail", "kind", "value")

    def __init__(self, kind: str, value: str = "", detail: str = "") -> None:
        self.kind = kind
        self.value = value
        self.detail = detail
        """The value of `--in` for `forbid-text`, and of `--before` for `require`."""

    @property
    def fields(self) -> tuple[str, str, str]:
        return self.kind, self.value, self.detail

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Check) and self.fields == other.fields

    def __hash__(self) -> int:
        return hash(self.fields)

    def describe(self) -> str:
        if self.kind == "deny-command":
            return f"denies the command `{self.value}`"
        if self.kind == "protect":
            return f"denies edits to `{self.value}`"
        if self.kind == "forbid-text":
            return f"denies edits that add `{self.value}`" + (f" to `{self.detail}`" if self.detail else "")
        if self.kind == "require":
            return f"requires `{self.value}` to pass before {ACTS[self.detail]}"
        return "holds the first call that the rule is about, once a session"


class Enforced:
    """An entry's checks, with all that the hook needs of the entry, so that no write to its file changes them."""

    __slots__ = ("approved", "checks", "entry", "id", "moments", "path", "reminder", "scope", "triggers")

    def __init__(self, fields: "dict[str, Any]") -> None:
        self.id: str = fields["id"]
        """Random. Denials are counted under it."""
        self.entry: str = fields.get("entry", "")
        """A digest of the entry's identity, by which it is known again after a move or an `undo`."""
        self.approved: list[str] = fields.get("approved", [])
        """Digests of every check that the user has said yes to. `undo` and `retire --revive` bring back no other."""
        self.checks = [Check(*check) for check in fields.get("checks", ())]
        """Those that are on. With none, the fields below are empty, so a forgotten entry leaves no words here."""
        self.path: str = fields.get("path", "")
        self.scope: str = fields.get("scope", "")
        self.reminder: str = fields.get("reminder", "")
        self.moments: list[str] = fields.get("moments", [])
        self.triggers: list[str] = fields.get("triggers", [])

    def as_json(self) -> "dict[str, Any]":
        fields = {name: getattr(self, name) for name in self.__slots__ if getattr(self, name)}
        return {**fields, "checks": [check.fields for check in self.checks]}
