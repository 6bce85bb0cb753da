"""Schema 5 filed some fixes under a generic header. What the user did to such a page holds for its successor."""

from functools import cached_property

from consolidator.notes.pages.kinds import PageKey
from consolidator.store.records import Suppression
from consolidator.store.store import Store


class RefiledFixes:
    """Pairs the fix pages of one project with the pages of their headers."""

    def __init__(self, store: Store, scope: str) -> None:
        self._facts = store.facts
        self._scope = scope

    @cached_property
    def _headers(self) -> list[tuple[PageKey, PageKey, str]]:
        found = self._facts.fix_headers(self._scope)
        return [(page, PageKey.of("fix", header), date) for page, header, date in found]

    @cached_property
    def _successors(self) -> dict[PageKey, PageKey]:
        """Of the errors that shared a header, the oldest takes over its page, once nothing else feeds that."""
        oldest = {former: page for page, former, _ in reversed(self._headers)}
        return {former: page for former, page in oldest.items() if not self._facts.session_count(self._scope, former)}

    def successor_of(self, former: PageKey) -> PageKey | None:
        return self._successors.get(former) if former.kind == "fix" else None

    def predecessor_of(self, page: PageKey) -> PageKey | None:
        if page.kind != "fix":
            return None
        return next((former for former, successor in self._successors.items() if successor == page), None)

    def forgotten_with(self, records: list[Suppression]) -> set[str]:
        """The ids of the fixes that stood on a page when the user deleted it."""
        deleted = {record.id: record.date for record in records if record.id.startswith("fix:")}
        if not deleted:
            return set()
        return {page.id for page, former, date in self._headers if date <= deleted.get(former.id, "")}
