"""Whether each file, script and package that notes rely on is in a project, has left it, or never was there."""

from consolidator.store.ledger.stale import Standing
from consolidator.upkeep.dependencies import Reference
from consolidator.upkeep.git_history import Checkout
from consolidator.upkeep.manifests import MANIFESTS, Declared, declared_in, is_manifest

_PATHS_AT_ONCE = 200


def standings(
    checkouts: list[Checkout], wanted: set[Reference], known: dict[Reference, Standing]
) -> dict[Reference, Standing]:
    """Nothing for what cannot be told. Git is asked once, when a thing is first missed."""
    declared = _declared(checkouts) if any(kind != "file" for kind, _ in wanted) else None
    found: dict[Reference, Standing] = {}
    missed = set()
    for reference in wanted:
        is_here = _is_here(checkouts, declared, *reference)
        if is_here:
            found[reference] = "here"
        elif is_here is not None and known.get(reference, "here") == "here":
            missed.add(reference)
        elif is_here is not None:
            found[reference] = known[reference]
    # What was seen may have been another branch's, or a build's, so where there is a history it decides.
    had = _once_had(checkouts, missed) if any(checkout.has_history for checkout in checkouts) else missed & known.keys()
    return (
        found if had is None else found | {reference: "left" if reference in had else "never" for reference in missed}
    )


def _is_here(checkouts: list[Checkout], declared: Declared | None, kind: str, name: str) -> bool | None:
    if kind != "file":
        return None if declared is None else (kind, name) in declared
    if name.startswith(("/", "…", "~")) or ".." in name.split("/"):
        return None
    answers = [checkout.has(name) for checkout in checkouts]
    return any(answers) or (None if None in answers else False)


def _declared(checkouts: list[Checkout]) -> Declared | None:
    found: Declared = set()
    for checkout in checkouts:
        if checkout.files is None:
            return None
        for path in filter(is_manifest, checkout.files):
            text = checkout.read(path)
            if text is None or (declared := declared_in(path, text)) is None:
                return None
            found |= declared
    return found


def _once_had(checkouts: list[Checkout], missed: set[Reference]) -> set[Reference] | None:
    """None if git fails, so that it is asked again."""
    files, had = sorted(name for kind, name in missed if kind == "file"), set[Reference]()
    for checkout in (checkout for checkout in checkouts if checkout.has_history):
        for start in range(0, len(files), _PATHS_AT_ONCE):
            if (found := checkout.once_had(files[start : start + _PATHS_AT_ONCE])) is None:
                return None
            had |= {("file", name) for name in found}
        for path, text in checkout.old_versions(MANIFESTS) if len(files) < len(missed) else []:
            had |= declared_in(path, text) or set()
    return had
