"""Chooses a session's title."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain

from consolidator.extract.changes import Changes
from consolidator.extract.excerpts import holds_json, main_sentence, prompt_sentences, without_links, without_tags
from consolidator.extract.facts import Check, Fix
from consolidator.extract.requests import Requests, Turn, is_inquiry
from consolidator.extract.steps import OUTSIDE
from consolidator.language.dates import pin_dates
from consolidator.language.lexicon import any_of, pattern, says
from consolidator.language.nouns import content_words
from consolidator.language.speech import is_question, without_openers
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy
from consolidator.text.prose import capitalize, flatten, has_cjk, shorten, weight

_TITLE_LENGTH = 80
_SESSION_TITLE_LENGTH = 110
_CANDIDATES = 4
# The first request sets the theme, and many later ones only refine it. Another must lead to this much more work.
_FIRST_REQUEST_COUNTS = 2.5
_LEAST_MAIN_WORK = 5
_POLITE_REQUEST = lazy(rf"(?:\w+,? )?{any_of('can_you')}", re.IGNORECASE)
_PHRASE = lazy(rf" {any_of('opens_a_phrase')} ")
_CLAUSE_END = lazy(rf",? {any_of('opens_a_clause')} | - |[,;:] |、|，|\.\.")


def _length_for(title: str, length: int) -> int:
    return length * 2 // 3 if has_cjk(title) else length


def as_title(sentence: str, time: str, length: int = _TITLE_LENGTH) -> str:
    text = without_links(without_tags(sentence[:600]))
    text = re.sub(r"https?://\S{1,300}/(?:pull|issues|discussions|merge_requests)/(\d+)\S*", r"#\1", text)
    text = re.sub(r"https?://\S{1,300}/(?:actions/runs|pipelines|jobs)/\d\S*", "CI", text)
    text = re.sub(r"https?://([^/\s]+)\S*", r"\1", text)
    text = re.sub(
        r"(?<!\S)@?(?:[\w.~-]*/){2,}(?=[\w.])|(?<!\S)@(?=[\w.])|[`*]|\[Image[^\]]{0,300}\]|^/[\w:-]+ ", "", text
    )
    plain = without_openers(flatten(text))
    # `Can you fix it?` was a request; `Why does it fail?` is still a question.
    plain = plain.rstrip(" .。!！:,、?？" if _POLITE_REQUEST.match(text) else " .。!！:,、")
    limit = _length_for(plain, length)
    if len(plain) > limit:
        plain = re.sub(r" \([^()]*\)|（[^（）]*）", "", plain)
    if len(plain) > limit:
        clause_ends = [found.start() for found in _CLAUSE_END.finditer(plain)]
        plain = plain[: max((end for end in clause_ends if limit // 2 <= end <= limit), default=len(plain))]
    return pin_dates(capitalize(shorten(plain, limit)), time) if plain else ""


def _title_of(turn: Turn) -> str:
    said = prompt_sentences(turn.prompt)
    sentence = said[main_sentence(said)] if said else ""
    title = as_title(sentence, turn.time, _SESSION_TITLE_LENGTH)
    if title.endswith("…"):  # better to end before a phrase than in the middle of one
        starts = [found.start() for found in _PHRASE.finditer(title) if found.start() > len(title) // 2]
        starts = [at for at in starts if title[:at].rpartition(" ")[2].lower() not in words("function_words")]
        return title[: starts[-1]].rstrip(" ,") if starts else title
    return title


def _stands_alone(title: str) -> bool:
    """Whether it is whole, names something in particular, and needs no earlier message to be understood."""
    is_specific = bool(content_words(title)) or (says("request", title) and title.count(" ") >= 4)
    return weight(title) >= 14 and is_specific and not title.endswith("…") and not says("continues_a_talk", title)


def _is_a_task(title: str) -> bool:
    """Whether a later request says enough to name the session, which a question or a chore does not."""
    is_chore = says("names_no_work", title)
    is_order = says("request", title) and not is_question(title)
    return _stands_alone(title) and is_order and not is_chore and len(content_words(title)) >= 2


def _is_plain(title: str) -> bool:
    """Whether it reads like the name of a piece of work, so that a commit's subject would be no better."""
    return weight(title) <= _TITLE_LENGTH and not is_question(title) and not says("is_chatty", title)


def _title_of_branch(branch: str, turns: list[Turn], changes: Changes) -> str:
    """A branch may be left over from other work, so the session's requests or files must bear its words out."""
    name = " ".join(re.sub(r"[-_]", " ", pattern("branch_prefix").sub("", branch)).split())
    known = " ".join([*(turn.prompt[:400] for turn in turns), *changes.files]).lower()
    said = [word for word in name.lower().split() if word not in words("function_words")]
    is_borne_out = sum(word in known for word in said) * 4 >= len(said) * 3
    return name if changes.files and len(said) >= 3 and is_borne_out else ""


def _with_main_file(title: str, changes: Changes) -> str:
    """A title that is only talk says more with the file that the talk led to."""
    files = [file for file in changes.files.values() if not file.path.startswith(OUTSIDE)]
    if not files or not title or (_is_plain(title) and _is_a_task(title)):
        return title
    name = posixpath.basename(max(files, key=lambda file: file.edits).path)
    longer = f"{title} ({name})"
    is_named = name.partition(".")[0].lower() in title.lower()
    is_vague = is_question(title) or len(content_words(title)) < 2
    return longer if is_vague and not is_named and len(longer) <= _length_for(longer, _SESSION_TITLE_LENGTH) else title


def _larger_than_the_first(asked: list[Turn], by_work: list[Turn]) -> list[Turn]:
    """The requests that led to much more work than the first."""
    if not asked:
        return []
    # Where little was changed, the talk was the work, and the first request began it.
    if sum(turn.edits for turn in asked) * 4 < len(asked):
        return []
    if not asked[0].edits and not is_inquiry(asked[0].prompt) and asked[0].work < 1:
        return [turn for turn in by_work if turn.edits]
    return [turn for turn in by_work if turn.work > max(asked[0].work * _FIRST_REQUEST_COUNTS, _LEAST_MAIN_WORK)]


def titles_of_work(turns: list[Turn], changes: Changes, branch: str, fixes: list[Fix]) -> Iterator[str]:
    """Names for a session's main work, best first: the first request if that was it, else what came of the session."""
    asked = [turn for turn in turns if turn.prompt]
    by_work = sorted(asked, key=lambda turn: -turn.work)[:_CANDIDATES]
    first = _title_of(asked[0]) if asked else ""
    larger = _larger_than_the_first(asked, by_work)
    is_telling = _stands_alone(first) and not says("names_no_work", first)
    if is_telling and not larger and _is_plain(first):
        yield first
    proposed = [request.title for request in changes.pull_requests.values()]
    yield from proposed if len(proposed) == 1 else []
    yield changes.main_commit
    yield from proposed
    yield from (title for title in map(_title_of, larger) if _is_a_task(title))
    yield _title_of_branch(branch, turns, changes)
    if is_telling:
        yield _with_main_file(first, changes)
    yield changes.first_commit
    yield from (f"Fix {fix.error}" for fix in fixes if fix.report and len(fix.error) <= _TITLE_LENGTH)
    others = [first, *map(_title_of, [turn for turn in by_work if turn.work] + asked[1:_CANDIDATES])]
    yield from filter(_is_a_task, others)
    whole = [title for title in others if _stands_alone(title) and not says("names_no_work", title)]
    specific = [title for title in others if weight(title) >= 14 and content_words(title)]
    yield from (_with_main_file(title, changes) for title in chain(whole, specific, others))
    yield from (f"Edit {posixpath.basename(path)}" for path in list(changes.files)[:1])


def session_title(
    context: dict[str, str], work: Iterator[str], requests: Requests, checks: list[Check], time: str
) -> str:
    """The client's own title if it has one, else the main work. Empty if nothing in the session makes a title."""
    name = context.get("name", "")
    candidates = chain(
        [name.replace("-", " ") if " " not in name else name, context.get("title", "")],
        [re.sub(r"^Plan: *", "", context.get("plan", ""))],
        work,
        [f"Run {check.command}" for check in checks[:1]],
        [context.get("command", ""), "" if holds_json(requests.first[:600]) else requests.first],
    )
    titles = (as_title(candidate, time, _SESSION_TITLE_LENGTH) for candidate in candidates if candidate)
    return next(filter(None, titles), "")
