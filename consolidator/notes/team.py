"""A team rule: the file in the repository, and the copy that a user's yes puts into their memory."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from consolidator.model import Note
from consolidator.notes import frontmatter
from consolidator.notes.entry import Wording, render_entry, stated_wording, with_wording
from consolidator.notes.markdown import literal
from consolidator.notes.names import slug
from consolidator.notes.parse import parse_note
from consolidator.text.prose import digest, flatten


@dataclass
class TeamRule:
    """One version of one file in a checkout's team folder."""

    path: Path
    text: str
    version: str
    checks: list[str]
    """What its `enforce:` lines offer. Only `consolidator enforce` switches one on."""

    @property
    def id(self) -> str:
        return f"team:{self.version}"

    @property
    def file_mark(self) -> str:
        """In the copy of every version of the file. Not its name, which is the teammate's text too."""
        return f"<!-- file: {digest(self.path.name)[:8]} -->"

    @cached_property
    def wording(self) -> Wording:
        return stated_wording(frontmatter.parse(self.text))

    @property
    def origin(self) -> str:
        """Stands for the entry that it was shared from, so that sharing that again finds the file."""
        return frontmatter.parse(self.text).text("origin")

    @property
    def why(self) -> str:
        lines = (line for line in self.text.split("\n") if line.startswith("**Why:**"))
        return next(lines, "").removeprefix("**Why:**").strip()

    @property
    def copy_name(self) -> str:
        return f"team_{slug(self.wording.reminder, 50)}_{self.version}.md"

    def copy_text(self) -> str:
        """Only what `review` shows as the rule. The rest of the file is never served, searched or pointed to."""
        wording, scope = self.wording, "team, while the checkout holds the version that the user accepted."
        checks = ["\n".join(f"enforce: {line}" for line in self.checks)]
        return render_entry(self.id, slug(wording.reminder), wording, "", [*checks, self.file_mark], scope, "")

    def as_proposal(self, scope: str) -> Note:
        note = parse_note(self.path, scope, self.copy_text())
        note.state = "proposed"
        return note


def render_shared(name: str, origin: str, wording: Wording, checks: list[str], why: str) -> str:
    """Made from the parts that may be shared, rather than by taking the private ones out of the entry."""
    head = [f"name: {frontmatter.quote(name)}", f"description: {frontmatter.quote(wording.reminder)}"]
    head += ["metadata:", "  type: feedback", f"  origin: {frontmatter.quote(origin)}"]
    text = with_wording("\n".join(["---", *head, "---", ""]), wording).rstrip("\n") + "\n"
    text += "".join(f"enforce: {line}\n" for line in checks)
    return f"{text}\n**Why:** {literal(flatten(why))}\n" if why else text
