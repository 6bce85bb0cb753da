"""Finds a checkout in the register of projects. Hooks and the store share it, so a record is a plain dictionary."""

import os

from consolidator.checkout import git_directory, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def record_for(
    records: "list[dict[str, Any]]", folder: str, url: str, is_on_disk: bool = True
) -> "dict[str, Any] | None":
    """By its URL, else by its mark, else by its folder. The record may be of a project that was merged into another.

    `is_on_disk` is false if what lies in `folder` now may be something else, so that its mark says nothing.
    """
    records = sorted(records, key=lambda record: bool(record.get("merged_into")))
    for record in records:
        if url and record.get("url") == url:
            return record
    if is_on_disk:
        from consolidator.checkout.marks import mark_of

        mark = mark_of(folder)
        for record in records:
            if mark and mark in record.get("marks", ()):
                return record if has_url(record, url) or not _old_url_is_in_use(record, folder) else None
    for record in records:
        is_replaced = is_on_disk and record.get("marks")
        if folder in record.get("folders", ()) and has_url(record, url) and not is_replaced:
            return record
    return None


def has_url(record: "dict[str, Any]", url: str) -> bool:
    """Whether the URL says nothing against the record: it is or was the project's, or one of the two has none."""
    return not url or record.get("url", "") in ("", url) or url in record.get("former_urls", ())


def _old_url_is_in_use(record: "dict[str, Any]", folder: str) -> bool:
    """If another checkout keeps the project's URL, this one has more likely become a fork or a new project."""
    others = (other for other in record.get("folders", ()) if other != folder and git_directory(other))
    return any(locate(other)[2] == record["url"] for other in others)


def scopes_at(records: "list[dict[str, Any]]", folder: str, url: str) -> list[str]:
    """The slugs of the project at a checkout, the current one first."""
    record = record_for(records, folder, url, os.path.isdir(folder))
    if record is None:
        return []
    current = record.get("merged_into") or record["slug"]
    return [current, *(other["slug"] for other in records if other.get("merged_into") == current)]
