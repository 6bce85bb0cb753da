"""Finds the note that the user means."""

import os
from pathlib import Path

from consolidator.errors import UserError
from consolidator.model import Note
from consolidator.notes.pages.kinds import PageKey
from consolidator.store.view import View
from consolidator.text.prose import fold
from consolidator.text.unicode import well_formed


def note_called(store: View, name: str, cwd: str) -> Note:
    """By its path, the end of its path, or its session's id. `.md` and an entry's `feedback_` may be left out."""
    name = well_formed(name)
    given = Path(os.path.normpath(os.path.join(cwd, name)))
    for path in (given, given.parent.resolve() / given.name, store.home.memory / name):
        if note := store.index.at(path):
            return note
    ending = "/" + fold(name).replace(os.sep, "/").removesuffix(".md")
    matches = [path for path in store.index.paths() if fold(path.as_posix()[:-3]).endswith(ending)]
    matches = matches or [path for path in store.index.paths() if fold(path.stem) == f"feedback_{ending[1:]}"]
    matches = matches or [path for _, path in store.index.paths_with_id(PageKey("session", name).id)]
    if len(matches) == 1 and (note := store.index.at(matches[0])):
        return note
    if matches:
        raise UserError(f"Several notes are called {name!r}:\n" + "\n".join(f"  {path}" for path in matches[:10]))
    raise UserError(f"No note is called {name!r}. `consolidator list` shows them all.")
