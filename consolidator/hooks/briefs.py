"""Gets the brief for a hook: a prepared one while that holds, and otherwise from the whole store."""

import os

from consolidator.checkout import locate, normalize_url
from consolidator.files import quickjson
from consolidator.hooks.state import HookState, read_file
from consolidator.recall.prepared import Audience as Audience
from consolidator.recall.prepared import load, still_holds
from consolidator.store.db.revision import read_revision

_NO_NEWS = ("start", "end", "shown")
_MOST_SPOOL_FILES = 400

Brief = tuple[list[str], list[str]]
"""Its lines, and the paths of the entries among them."""


def prepared_brief(state: HookState, audience: Audience, session: str) -> Brief | None:
    file = audience.file(state.root)
    saved = load(file)
    if not saved or state.is_paused():
        return None
    revision = read_revision(state.database, session)
    if revision is None or not still_holds(saved, audience.basis(state.root, revision)):
        return None
    try:
        os.utime(file, (state.now, state.now))  # so that runs go on renewing it
    except OSError:
        return None
    return saved["lines"], saved["rules"]


def may_have_news(state: HookState, folder: str, url: str) -> bool:
    """False if the spool holds only hooks' records of other projects, or of nothing that a brief tells of."""
    try:
        names = [name for name in os.listdir(state.spool) if not name.startswith(".")]
        if len(names) > _MOST_SPOOL_FILES or not all(name.endswith(".json") for name in names):
            return True
        places = set()
        for name in names:
            for record in quickjson.loads_records(read_file(os.path.join(state.spool, name))):
                if record["kind"] not in _NO_NEWS:
                    places.add((record["project"], record["cwd"]))
        own = {folder, url} - {""}
        return any(not own.isdisjoint([project, normalize_url(project), *locate(cwd)[1:3]]) for project, cwd in places)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):  # another program's: the full reader decides
        return True


def fresh_brief(
    state: HookState,
    audience: Audience,
    session: str,
    spooled_project: tuple[str, str] | None = None,
    compacted: bool = False,
) -> Brief:
    """`spooled_project` is the folder and URL of the project, if the spool is to be read."""
    from consolidator.hooks.fresh_brief import FreshBrief

    return FreshBrief(state, audience, session, spooled_project, compacted).make()
