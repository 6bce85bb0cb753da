"""Which passages each note has, and their vectors by content and model. Only `nearest` needs sqlite-vec."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from typing import NamedTuple

from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.store.db.database import Connection, column, open_if_current, rows, transaction
from consolidator.store.index.note_rows import decode_note
from consolidator.text.prose import digest

_UNSPLIT = "SELECT number FROM notes WHERE number NOT IN (SELECT note FROM split_notes)"
_LACKS_VECTOR = "NOT EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND v.model = ?1)"


class Passage(NamedTuple):
    """A short piece of a note, or of a message in its session, named by a digest of its text."""

    note: int
    message: int
    """0 for a passage of the page itself."""
    digest: str


class Vectors:
    """A vector is a signed byte for each dimension. No text is kept here."""

    def __init__(self, db: Connection) -> None:
        self._db = db

    def drop_note(self, number: int) -> None:
        """Its vectors stay until `drop_unused`, as a note that is edited or renamed still needs most of them."""
        self._db.execute("DELETE FROM split_notes WHERE note = ?", (number,))

    def drop_notes(self) -> None:
        self._db.execute("DELETE FROM split_notes")

    def drop_unused(self, notes_changed: bool) -> None:
        """Deletes the vectors that no note needs any more, whether or not search by meaning is switched on."""
        if not rows(self._db, "SELECT 1 FROM vectors LIMIT 1"):
            return
        has_swept = self.split() > 0
        if notes_changed and not has_swept:
            self._sweep()

    def _sweep(self) -> None:
        self._db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")

    def split(self, limit: int = -1) -> int:
        """Lists the passages of the notes that are new or changed, and returns how many notes those were."""
        db = self._db
        numbers = column(db, f"{_UNSPLIT} ORDER BY kind = 'session', number DESC LIMIT ?", limit)
        for number in numbers:
            ((session,),) = rows(db, "SELECT iif(kind = 'session', session, '') FROM notes WHERE number = ?", number)
            sql = "SELECT id FROM observations WHERE session = ? AND kind IN ('prompt', 'reply') AND NOT hidden"
            messages = column(db, sql, session) if session else []
            db.execute("INSERT INTO split_notes VALUES (?, ?)", (number, session))
            db.executemany(
                "INSERT OR IGNORE INTO passages VALUES (?, ?, ?)",
                [(number, key, message) for message in (0, *messages) for key in self._texts(number, message)],
            )
        if numbers and not rows(db, f"{_UNSPLIT} LIMIT 1"):
            self._sweep()
        return len(numbers)

    def _texts(self, note: int, message: int) -> dict[str, str]:
        from consolidator.store.index import passages  # a store without vectors need not compile its patterns

        if message:
            ((kind, text),) = rows(self._db, "SELECT kind, text FROM observations WHERE id = ?", message)
            found = passages.of_message(kind, text or "")
        else:
            found = passages.of_note(decode_note(column(self._db, "SELECT data FROM notes WHERE number = ?", note)[0]))
        return {digest(text): text for text in found}

    def text_of(self, passage: Passage) -> str:
        return self._texts(passage.note, passage.message).get(passage.digest, "")

    def waiting(self, model: str, limit: int) -> list[str]:
        """Passages that have no vector yet: those of lessons first, then of session pages, then of messages."""
        sql = f"""SELECT p.note, p.message, p.digest FROM passages p JOIN split_notes s USING (note)
                  WHERE {_LACKS_VECTOR} GROUP BY p.digest
                  ORDER BY min((s.session != '') + (p.message > 0)), p.note DESC LIMIT ?2"""
        found = []
        texts = cache(self._texts)
        for note, message, key in rows(self._db, sql, model, limit):
            if text := texts(note, message).get(key):
                found.append(text)
            else:  # another release cut this note differently, and the passage would wait for ever
                self.drop_note(note)
        return found

    def is_behind(self, model: str) -> bool:
        _, lacking, unsplit = self.counts(model)
        return bool(lacking or unsplit)

    def counts(self, model: str) -> tuple[int, int, int]:
        """The passages with a vector and without one, and the notes whose passages are not listed yet."""
        sql = f"""SELECT count(*), coalesce(sum({_LACKS_VECTOR}), 0), (SELECT count(*) FROM ({_UNSPLIT}))
                  FROM (SELECT DISTINCT digest FROM passages) p"""
        ((total, lacking, unsplit),) = rows(self._db, sql, model)
        return total - lacking, lacking, unsplit

    def save(self, model: str, vectors: Mapping[str, bytes]) -> None:
        """By text. A passage whose note went away while it was being embedded is left out."""
        self._db.executemany(
            "INSERT OR IGNORE INTO vectors SELECT ?1, ?2, ?3 WHERE EXISTS (SELECT 1 FROM passages WHERE digest = ?2)",
            [(model, digest(text), vector) for text, vector in vectors.items()],
        )

    def saved(self, model: str, texts: Iterable[str]) -> dict[str, bytes]:
        by_digest = {digest(text): text for text in texts}
        sql = "SELECT digest, vector FROM vectors WHERE model = ? AND digest IN (SELECT value FROM json_each(?))"
        return {by_digest[key]: vector for key, vector in rows(self._db, sql, model, json.dumps(list(by_digest)))}

    def nearest(self, model: str, query: bytes, notes: list[int], limit: int) -> list[tuple[Passage, float]]:
        """The best passage of each of `notes` with its cosine similarity, best first."""
        self._load_extension()
        sql = """SELECT note, message, digest, max(1 - vec_distance_cosine(vec_int8(vector), vec_int8(?2))) AS best
                 FROM passages JOIN vectors USING (digest)
                 WHERE model = ?1 AND note IN (SELECT value FROM json_each(?3))
                 GROUP BY note ORDER BY best DESC, digest LIMIT ?4"""
        return [(Passage(*row), best) for *row, best in rows(self._db, sql, model, query, json.dumps(notes), limit)]

    def _load_extension(self) -> None:
        import sqlite_vec  # type: ignore[import-untyped]

        if not rows(self._db, "SELECT 1 FROM pragma_function_list WHERE name = 'vec_int8'"):
            self._db.enable_load_extension(True)
            try:
                self._db.load_extension(sqlite_vec.loadable_path())
            finally:
                self._db.enable_load_extension(False)


@contextmanager
def locked_vectors(home: Home, wait: bool) -> Iterator[Vectors | None]:
    """One short transaction under the store's lock. None if there is no store, or it is busy and not waited for."""
    from consolidator.store.db.lock import Lock  # a search by words alone takes no lock

    with ExitStack() as stack:
        db = None
        if home.database.exists():
            lock = stack.enter_context(closing(Lock(home.root / paths.LOCK)))
            if wait:
                lock.acquire()
            db = open_if_current(home) if wait or lock.try_acquire() else None
        if db is None:
            yield None
            return
        with closing(db), transaction(db):
            db.execute("PRAGMA secure_delete = ON").fetchall()
            yield Vectors(db)
