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
from consolidator.text.patterns import lazy
from consolidator.text.prose import count_of, shorten

_OCCURRENCES = 10
_FILES_IN_DETAIL = 2
_TITLE_LENGTH = 90
_IS_WRAPPING = lazy(r"…?[a-z][a-z -]{0,40}: ")


def facts_in(session: SessionFacts) -> Iterator[Fact]:
    for fix in session.fixes:
        yield Fact(PageKey.of("fix", fix.signature), fix.time, _title(fix), fix)


def render(page: PageKey, context: PageContext) -> str:
    occurrences = context.facts.occurrences(context.scope, page, Fix, _OCCURRENCES)
    first, latest = occurrences[0][1], occurrences[-1][1]
    blocks = [f"Error signature in {context.project_link}: {code(first.signature)}"]
    for session, fix in reversed(occurrences):
        heading = f"{fix.time[:10]}, in {context.link(session.page, words(session.title))}"
        blocks.append(section(heading, ["\n\n".join(_paragraphs(fix, session.page.key))]))
    if earlier := context.facts.session_count(context.scope, page) - len(occurrences):
        blocks.append(f"It was also fixed in {count_of(earlier, 'earlier session')}.")
    entities = [name for _, fix in occurrences for name in fix.entities][:12]
    return render_page(page, _title(first), _description(latest), first.time[:10], entities, [], blocks)


def _paragraphs(fix: Fix, session: str) -> Iterator[str]:
    def quote(lead: str, text: str) -> str:
        return f"{lead}\n{cited(Evidence(text, session, fix.time[:10]))}"

    if fix.report:
        yield quote("The user reported:", fix.report)
        yield "The agent mended it by:" if fix.error in fix.report else f"The agent mended {code(fix.error)} by:"
    else:
        yield f"{code(fix.command)} failed with {code(fix.error)}, and passed after:"
    yield "\n".join(_remedies(fix.remedies))
    if fix.source or fix.place not in fix.error:
        pointed_to = [code(text) for text in (fix.place, *fix.source) if text]
        yield f"The error pointed to {': '.join(pointed_to)}"
    if fix.explanation:
        yield quote("The agent said:", fix.explanation)
    if fix.confirmation:
        yield quote("The user then said:", fix.confirmation)
    elif fix.report:
        yield f"{code(fix.command)} passed afterwards. The user did not say whether the error was gone."


def _title(fix: Fix) -> str:
    error = re.sub(r"(?i)^(?:error:|\[error\]) ", "", without_place(fix.error))
    error = error.replace("`", "").rstrip(":.。")
    # In a chain of wrapped errors the cause comes last.
    while len(error) > _TITLE_LENGTH and error.count(": ") > 1 and _IS_WRAPPING.match(error):
        error = "…" + error.partition(": ")[2]
    return shorten(error, _TITLE_LENGTH)


def _description(fix: Fix) -> str:
    """The hook shows nothing but this when the error comes again, so it says what mended it."""
    main = fix.remedies[0]
    if main.difference:
        return f"{shorten(fix.command, 60)} passed when run {main.difference}"
    changes = list(dict.fromkeys(_in_brief(remedy, remedy is main) for remedy in fix.remedies))
    outcome = "the user saw it gone" if fix.confirmation else f"{shorten(fix.command, 60)} passed"
    description = f"{outcome} after {join_first(changes, 2)}"
    if fix.explanation and main.path and (main.clipped or main.left_out or not main.added):
        return f"{description}. The agent said: “{fix.explanation}”"
    return description


def _in_brief(remedy: Remedy, with_lines: bool) -> str:
    if remedy.command:
        return f"running it {remedy.difference}" if remedy.difference else shorten(remedy.command, 120)
    if not with_lines or remedy.clipped or not (remedy.added or remedy.removed):
        return f"editing {remedy.path}"
    if len(remedy.added) == len(remedy.removed) == 1:
        return f"changing {code(remedy.removed[0])} to {code(remedy.added[0])} in {remedy.path}"
    verb, lines = ("adding", remedy.added) if remedy.added else ("removing", remedy.removed)
    more = " and more" if len(remedy.added + remedy.removed) > 1 else ""
    return f"{verb} {code(lines[0])}{more} in {remedy.path}"


def _remedies(remedies: list[Remedy]) -> list[str]:
    lines = [
        f"- running {code(remedy.command)}{' instead' if remedy.difference else ''}"
        for remedy in remedies
        if remedy.command
    ]
    paths = list(dict.fromkeys(remedy.path for remedy in remedies if remedy.path))
    for path in paths[:_FILES_IN_DETAIL]:
        # Schema 5 stored each edit of a file by itself.
        edits = [remedy for remedy in remedies if remedy.path == path]
        shown = next((edit for edit in edits if edit.removed and edit.added), edits[0])
        places = f" in {len(edits)} places" if len(edits) > 1 else ""
        lines.append(f"- editing {code(path)}{places}")
        lines += [f"  - removed {code(line)}" for line in shown.removed]
        lines += [f"  - added {code(line)}" for line in shown.added]
        if shown.left_out:
            lines.append(f"  - … and {count_of(shown.left_out, 'more changed line')}")
        if shown.clipped:
            lines.append("  - … the session's record of this edit is cut")
    if rest := paths[_FILES_IN_DETAIL:]:
        lines.append(f"- editing {join_first([code(path) for path in rest], 6)}")
    return lines
