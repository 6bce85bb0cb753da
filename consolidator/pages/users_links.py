"""The links that the user wrote, as opposed to those of generated text."""

from pathlib import Path

from consolidator.notes.markdown import linked_paths
from consolidator.text.patterns import lazy
from consolidator.text.prose import fold

_WIKI_LINK = lazy(r"\[\[([^\[\]|#\n]{1,300})")


class UsersLinks:
    """Says whether a Markdown link or a `[[wiki link]]` in some lines leads to a file."""

    def __init__(self, lines: list[tuple[Path, str]]) -> None:
        self._paths = {target for source, line in lines for target in linked_paths(line, source)}
        self._names = {
            fold(name.strip().rpartition("/")[2].removesuffix(".md"))
            for _, line in lines
            for name in _WIKI_LINK.findall(line)
        }

    def lead_to(self, path: Path) -> bool:
        return path in self._paths or fold(path.stem) in self._names
