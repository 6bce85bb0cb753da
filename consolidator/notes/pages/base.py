"""What all pages share: the facts that they are drawn from, frontmatter, sections and links."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

from consolidator.extract.facts import Entity
from consolidator.language.dates import impossible_date_in, relative_date_in
from consolidator.notes import frontmatter
from consolidator.notes.markdown import code, escape, link, one_line
from consolidator.notes.names import slug
from consolidator.notes.pages.kinds import KINDS, OVERVIEW, PageKey
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

_CHECKSUM = lazy(r'(?m)^checksum: "(\w+)"\n')
T = TypeVar("T")


class Fact(NamedTuple):
    """What one session contributes to one page. The oldest fact of a page gives it its title and date."""

    page: PageKey
    time: str
    title: str
    data: object
    """Stored as JSON, and read back with `FactSource.occurrences`."""


@dataclass(frozen=True, slots=True)
class Reference:
    """What it takes to link to a page."""

    page: PageKey
    title: str
    date: str = ""


class FactSource(Protocol):
    """What a page may ask of the stored facts. `store.ledger.facts.Facts` answers, and documents each query."""

    def occurrences(self, scope: str, page: PageKey, kind: type[T], limit: int) -> list[tuple[Reference, T]]: ...

    def session_count(self, scope: str, page: PageKey = OVERVIEW) -> int: ...

    def latest(self, scope: str, kind: str, limit: int) -> list[Reference]: ...

    def lessons_about(self, scope: str, topic: PageKey, limit: int) -> list[Reference]: ...

    def most_mentioned(self, scope: str, kind: str, limit: int) -> list[Entity]: ...

    def most_changed_files(self, scope: str, limit: int) -> list[tuple[str, int]]: ...

    def working_commands(self, scope: str, for_each_kind: int) -> list[tuple[str, str, str]]: ...


def file_name(kind: str, time: str, title: str) -> str:
    """The name that a page would like, without `.md`. Empty for a fact that has no page of its own."""
    if kind not in KINDS:
        return ""
    return slug(title) if KINDS[kind].is_hub else f"{time[:10]}-{slug(title)}"


@dataclass(frozen=True)
class PageContext:
    """All that a page is drawn from: its project, the stored facts, and where the other pages lie."""

    path: Path
    scope: str
    project_id: str
    project_name: str
    facts: FactSource
    locate: Callable[[PageKey], Path | None]
    saved_by_user: Callable[[str], list[Reference]]
    """The pages of a kind that the user saved, to which no session contributes."""
    model_summary: str = ""

    def link(self, page: PageKey, label: str) -> str:
        """Only the label, if that page does not exist."""
        target = self.locate(page)
        return link(label, target, self.path) if target else label

    def dated_link(self, reference: Reference) -> str:
        return f"{reference.date} {self.link(reference.page, words(reference.title))}"

    def listing(self, references: Iterable[Reference]) -> list[str]:
        return [f"- {self.dated_link(reference)}" for reference in references if self.locate(reference.page)]

    def topic_link(self, entity: Entity) -> str:
        is_code = entity.kind in ("file", "symbol", "package")
        return self.link(PageKey.of("topic", entity.name), code(entity.name) if is_code else words(entity.name))

    @property
    def project_link(self) -> str:
        return self.link(OVERVIEW, words(self.project_name))


@lru_cache(maxsize=4096)
def _reads_as_a_date(text: str) -> bool:
    return bool(relative_date_in(text) or impossible_date_in(text))


def words(text: str) -> str:
    """A name or title in running text. One that could be taken for a date is set as code."""
    return code(text) if _reads_as_a_date(text) else escape(text)


def join_first(items: Sequence[str], limit: int) -> str:
    """The first `limit` items, and how many more there are."""
    return ", ".join(items[:limit]) + (f", and {len(items) - limit} more" if len(items) > limit else "")


def section(heading: str, lines: Sequence[str]) -> str:
    return f"## {heading}\n\n" + "\n".join(lines) if lines else ""


def render_page(
    page: PageKey,
    title: str,
    description: str,
    date: str,
    entities: Iterable[str],
    tags: list[str],
    blocks: list[str],
    extra_fields: dict[str, str] | None = None,
) -> str:
    title, description = (code(text) if _reads_as_a_date(text) else one_line(text) for text in (title, description))
    fields: dict[str, frontmatter.Value] = {
        "title": title,
        "type": page.kind,
        "description": description,
        "date": date,
        "entities": list(dict.fromkeys(entities)),
        "tags": [page.kind, *tags],
        **(extra_fields or {}),
        "id": page.id,
    }
    # Two clean pieces side by side can look like a name and its secret, which the gate would refuse.
    body = redact("\n" + "\n\n".join(block for block in [f"# {escape(title)}", *blocks] if block) + "\n")
    return frontmatter.render({**fields, "checksum": digest(frontmatter.render(fields) + body)[:8]}) + body


def is_as_generated(text: str) -> bool:
    """Whether nobody has edited a page. The page says so itself, since the database can be lost."""
    stated = _CHECKSUM.search(text)
    return stated is not None and digest(text[: stated.start()] + text[stated.end() :])[:8] == stated[1]
