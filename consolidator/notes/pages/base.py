"""What all pages share: frontmatter, sections and links."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from consolidator.extract.facts import Entity
from consolidator.language.dates import impossible_date_in, relative_date_in
from consolidator.notes import frontmatter
from consolidator.notes.markdown import code, escape, link, one_line
from consolidator.notes.names import slug
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import digest

_CHECKSUM = lazy(r'(?m)^checksum: "(\w+)"\n')
FOLDERS = {"session": "sessions", "decision": "decisions", "fix": "fixes", "topic": "topics"}


@dataclass(frozen=True, order=True, slots=True)
class PageKey:
    kind: str
    key: str = ""

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.key}" if self.key else self.kind

    @classmethod
    def from_id(cls, note_id: str) -> "PageKey":
        return cls(*note_id.split(":", 1))

    @classmethod
    def of(cls, kind: str, text: str) -> "PageKey":
        """The page for an entity's name, an error's signature or a decision's title."""
        return cls(kind, text.lower() if kind == "topic" else digest(text.lower())[:12])


OVERVIEW = PageKey("overview")


def file_name(kind: str, time: str, title: str) -> str:
    return slug(title) if kind == "topic" else f"{time[:10]}-{slug(title)}" if kind in FOLDERS else ""


@dataclass(frozen=True, slots=True)
class Reference:
    page: PageKey
    title: str
    date: str = ""


@dataclass(frozen=True)
class PageContext:
    """Where a page is being written, and where the other pages of its project lie."""

    path: Path
    project_name: str
    locate: Callable[[PageKey], Path | None]

    def link(self, page: PageKey, label: str) -> str:
        """Only the label, if that page does not exist."""
        target = self.locate(page)
        return link(label, target, self.path) if target else label

    def dated_link(self, reference: Reference) -> str:
        return f"{reference.date} {self.link(reference.page, words(reference.title))}"

    def listing(self, references: Iterable[Reference]) -> list[str]:
        return [f"- {self.dated_link(reference)}" for reference in references if self.locate(reference.page)]

    def topic(self, entity: Entity) -> str:
        is_code = entity.kind in ("file", "symbol", "package")
        return self.link(PageKey.of("topic", entity.name), code(entity.name) if is_code else words(entity.name))

    @property
    def project(self) -> str:
        return self.link(OVERVIEW, words(self.project_name))


@lru_cache(maxsize=4096)
def _reads_as_a_date(text: str) -> bool:
    return bool(relative_date_in(text) or impossible_date_in(text))


def words(text: str) -> str:
    """A name or title in running text. One that could be taken for a date is set as code."""
    return code(text) if _reads_as_a_date(text) else escape(text)


def some(items: Sequence[str], limit: int) -> str:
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
    events: int = 0,
) -> str:
    title, description = (code(text) if _reads_as_a_date(text) else one_line(text) for text in (title, description))
    fields: dict[str, frontmatter.Value] = {
        "title": title,
        "type": page.kind,
        "description": description,
        "date": date,
        "entities": list(dict.fromkeys(entities)),
        "tags": [page.kind, *tags],
        **({"session": page.key, "events": str(events)} if page.kind == "session" else {}),
        "id": page.id,
    }
    # Two clean pieces side by side can look like a name and its secret, which the gate would refuse.
    body = redact("\n" + "\n\n".join(filter(None, [f"# {escape(title)}", *blocks])) + "\n")
    return frontmatter.render({**fields, "checksum": digest(frontmatter.render(fields) + body)[:8]}) + body


def is_as_generated(text: str) -> bool:
    """Whether nobody has edited a page. The page says so itself, since the database can be lost."""
    stated = _CHECKSUM.search(text)
    return stated is not None and digest(text[: stated.start()] + text[stated.end() :])[:8] == stated[1]
