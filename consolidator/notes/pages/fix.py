"""An error, and what made it go away in each session that met it."""

import re
from collections.abc import Iterator

from consolidator.extract.errors import without_place
from consolidator.extract.facts import Fix, Remedy, SessionFacts
from consolidator.model import Evidence
from consolidator.notes.evidence import cited
from consolidator.notes.markdown import code
from consolidator.notes.pages.base import Fact, PageContext, join_first, render_page, section, words
from consolidator.notes.pages.kinds import PageKey
from consolidator.text.prose import shorten

_OCCURRENCES = 10
_FILES_IN_DETAIL = 2


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    for fix in session.fixes:
        yield Fact(PageKey.of("fix", fix.signature), fix.time, _title(fix), fix)


def render(page: PageKey, context: PageContext) -> str:
    occurrences = context.facts.occurrences(context.scope, page, Fix, _OCCURRENCES)
    first, latest = occurrences[0][1], occurrences[-1][1]
    blocks = [f"Error signature in {context.project_link}: {code(first.signature)}"]
    for session, fix in reversed(occurrences):
        lines = [f"{code(fix.command)} failed with {code(fix.error)}, and passed after:", "", *_remedies(fix.remedies)]
        if fix.explanation:
            lines += ["", "The agent said:", cited(Evidence(fix.explanation, session.page.key, fix.time[:10]))]
        blocks.append(section(f"{fix.time[:10]}, in {context.link(session.page, words(session.title))}", lines))
    entities = [name for _, fix in occurrences for name in fix.entities][:12]
    return render_page(page, _title(first), _description(latest), first.time[:10], entities, [], blocks)


def _title(fix: Fix) -> str:
    error = re.sub(r"(?i)^(?:error:|\[error\]) ", "", without_place(fix.error))
    return shorten(error.replace("`", "").rstrip(":."), 90)


def _description(fix: Fix) -> str:
    changed = list(dict.fromkeys(remedy.path or shorten(remedy.command, 60) for remedy in fix.remedies))
    verb = "editing " if fix.remedies[0].path else ""
    return f"{shorten(fix.command, 60)} passed after {verb}{join_first(changed, 2)}"


def _remedies(remedies: list[Remedy]) -> list[str]:
    lines = [f"- running {code(remedy.command)}" for remedy in remedies if remedy.command]
    paths = list(dict.fromkeys(remedy.path for remedy in remedies if remedy.path))
    for path in paths[:_FILES_IN_DETAIL]:
        edits = [remedy for remedy in remedies if remedy.path == path]
        shown = next((edit for edit in edits if edit.removed and edit.added), edits[0])
        places = f" in {len(edits)} places" if len(edits) > 1 else ""
        lines.append(f"- editing {code(path)}{places}")
        lines += [f"  - removed {code(line)}" for line in shown.removed]
        lines += [f"  - added {code(line)}" for line in shown.added]
    if rest := paths[_FILES_IN_DETAIL:]:
        lines.append(f"- editing {join_first([code(path) for path in rest], 6)}")
    return lines
