"""Carries a forgotten session or value to the other machines, and keeps it from coming back from them."""

import json
import posixpath
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from consolidator.actions.erase_session import erase_session_with_id, erased_sessions
from consolidator.actions.erase_value import erase_value
from consolidator.actions.erasing import places
from consolidator.actions.erasing.eligibility import require_distinctive, require_removable
from consolidator.actions.erasing.value_eraser import ValueEraser
from consolidator.errors import UserError
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.notes import frontmatter
from consolidator.notes.entry import without_sighting
from consolidator.notes.evidence import quotes_in
from consolidator.notes.markdown import linked_paths
from consolidator.notes.merging.pages import as_shared, without_lost_words
from consolidator.notes.merging.pieces import body_pieces, joined
from consolidator.notes.pages.base import is_as_generated
from consolidator.notes.pages.kinds import KINDS, PageKey
from consolidator.privacy.forgotten_values import Fingerprint, ForgottenValues
from consolidator.privacy.json_strings import change_text_or_json
from consolidator.privacy.known_value import KnownValue, replace_spans
from consolidator.redact import find_secrets
from consolidator.store.ledger import stored_text
from consolidator.store.records import Suppression
from consolidator.store.store import Store
from consolidator.sync.listings import unlist
from consolidator.sync.pairing import Version, is_index
from consolidator.sync.records import suppression_key
from consolidator.sync.remote import discard
from consolidator.sync.snapshot import FINGERPRINTS, Files, Sides

_SHAPE = re.compile(r"[aup][1-9]\d{0,3}(?: [aup][1-9]\d{0,3}){0,999}")


def discard_fetched(home: Home) -> None:
    """Before forgetting: what was fetched may hold it. The next sync fetches again."""
    discard(home.root / paths.SYNC_REPOSITORY)


def what_the_remote_keeps(url: str) -> str:
    return (
        f"Syncing removes what was forgotten from the latest files of {url} and from your other machines. "
        "If it was pushed before, the remote's earlier commits keep it, since sync never rewrites them. To be rid of "
        "those, sync every machine, replace the remote with an empty repository, and sync again."
    )


def erase_sessions_here(store: Store, theirs: list[Suppression]) -> None:
    """Those that this machine has nothing of need only the record, which the merge brings."""
    sessions = erased_sessions(theirs) - erased_sessions(store.records.forgotten())
    cited = {said.session for entry in store.entries() for said in entry.evidence} if sessions else set()
    cited.update(session for record in store.records.forgotten() for session in record.sessions)
    for session in sorted(sessions):
        if session in cited or store.sessions.get(session) or store.index.paths_with_id(f"session:{session}"):
            erase_session_with_id(store, session)
            store.notices.append(f"Session {session} was forgotten on another machine, and now here too.")


def without_erased_words(records: list[Suppression]) -> list[Suppression]:
    """A rejected rule is remembered in its own words, which may have been an erased session's."""
    erased = erased_sessions(records)
    cleaned = [
        record
        if erased.isdisjoint(record.sessions)
        else replace(record, rule="", sessions=sorted({*record.sessions} - erased))
        for record in records
    ]
    return list({suppression_key(record): record for record in cleaned}.values())


def fingerprints_in(files: Files) -> list[Fingerprint]:
    found = []
    for number, line in enumerate(files.get(FINGERPRINTS, "").split("\n"), 1):
        try:
            if line.strip():
                found.append(fingerprint := Fingerprint(**json.loads(line)))
                is_text = all(
                    isinstance(part, str) and part.isascii() for part in (fingerprint.salt, fingerprint.digest)
                )
                if not (is_text and _SHAPE.fullmatch(fingerprint.shape) and fingerprint.candidates.groups):
                    raise ValueError("it is no fingerprint")
        except (ValueError, TypeError, RecursionError):
            raise UserError(f"Line {number} of {FINGERPRINTS} on the remote is damaged. Delete it there.") from None
    return found


def fingerprints_text(fingerprints: Iterable[Fingerprint]) -> str:
    return "".join(sorted({f"{json.dumps(asdict(fingerprint))}\n" for fingerprint in fingerprints}))


def _values_in(texts: Iterable[str], fingerprint: Fingerprint) -> set[str]:
    return {text[start:end] for text in texts for start, end in fingerprint.spans(text)}


def erase_values_here(store: Store, theirs: list[Fingerprint]) -> None:
    """A value is known only by its fingerprint, so it is first looked for in what this machine holds."""
    for fingerprint in theirs:
        if fingerprint in ForgottenValues(store.home.root).fingerprints:
            continue
        files = (places.text_of(path) or "" for path in (*places.memory_files(store), *places.working_files(store)))
        texts = chain(files, (stored.text for stored in stored_text.session_texts(store.db)))
        values = sorted(_values_in(texts, fingerprint), key=lambda value: (-len(value), value))[:1]
        try:
            for value in values:
                require_distinctive(value)
                require_removable(store, value, KnownValue(value))
        except UserError as error:
            store.notices.append(f"A value that was forgotten on another machine stays here. {error}")
            continue
        for value in values:
            _erase_value(store, value)
        ForgottenValues(store.home.root).add_fingerprint(fingerprint)


def _erase_value(store: Store, value: str) -> None:
    erased = erase_value(store, value, rewrite_history=False)
    store.notices.append("A value was forgotten on another machine, and now here too.")
    store.notices += [f"It may still be in {place.path}: {place.reason}" for place in erased.remaining]
    if erased.in_history:
        store.notices.append(
            f"The git history in {store.home.memory} still holds it, and is never pushed. "
            "`consolidator forget --text --history` rewrites it."
        )


def clean_arrivals(sides: Sides[Files], fingerprints: Iterable[Fingerprint]) -> list[Fingerprint]:
    """Takes forgotten values and credentials out of the remote's versions. Returns the values that they held."""
    found = []
    for fingerprint in fingerprints:
        texts = [text for files in (sides.base, sides.theirs) for text in _unlike(files, sides.ours).values()]
        if values := _values_in(texts, fingerprint):
            found.append(fingerprint)
            eraser = ValueEraser(KnownValue(min(values, key=lambda value: (-len(value), value))))
            old = [*sides.base.items(), *sides.theirs.items()]
            eraser.learn_names((posixpath.basename(path), text) for path, text in old)
            sides.base, sides.theirs = _without_value(sides.base, eraser), _without_value(sides.theirs, eraser)
    for files in (sides.base, sides.theirs):
        files |= {
            path: change_text_or_json(text, _without_secrets) for path, text in _unlike(files, sides.ours).items()
        }
    return found


def _unlike(files: Files, ours: Files) -> Files:
    return {path: text for path, text in files.items() if ours.get(path) != text}


def _without_value(files: Files, eraser: ValueEraser) -> Files:
    named = ((*posixpath.split(path), text) for path, text in files.items())
    return {posixpath.join(folder, eraser.new_name(name)): eraser.new_text(text) for folder, name, text in named}


def _without_secrets(text: str) -> str:
    return replace_spans(text, list(find_secrets(text)))


def drop_erased_sessions(files: Files, sessions: set[str], sides: Sides[Files]) -> None:
    """A machine may have pushed more of a session before it heard that the session is forgotten."""
    for session in sorted(sessions):
        note_id = PageKey("session", session).id
        versions = (Version(path, text) for side in (files, *sides) for path, text in side.items() if note_id in text)
        pages = {version.path for version in versions if version.note.id == note_id}
        for path in pages:
            if note_id in files.get(path, ""):
                del files[path]
        pages -= files.keys()  # another session's page has taken the name
        signs = [f"session: {quote(session, safe=':@/')} ", *map(posixpath.basename, pages)]
        for path, text in list(files.items()):
            if not is_index(path) and any(sign in text for sign in signs):
                _drop_session_from(files, Version(path, text), session, pages)


def _drop_session_from(files: Files, version: Version, session: str, pages: set[str]) -> None:
    note = version.note
    if note.kind == "feedback":
        text = without_sighting(version.text, session, None)
        is_gone = text != version.text and bool(note.id) and "**Why:**" not in text
    elif note.is_page:
        text = _page_without(version, session, pages)
        cites_only_it = {said.session for said in note.evidence} == {session}
        is_gone = cites_only_it and not KINDS[note.kind].is_hub and "sessions/" not in text
    else:
        return
    if is_gone:
        del files[version.path]
        unlist(files, version.path, [path for path in files if is_index(path)])
    else:
        files[version.path] = text


def _page_without(version: Version, session: str, pages: set[str]) -> str:
    """Without the lines that quote the session or link to its page, and the sections whose headings do."""
    document, targets = frontmatter.parse(version.text), {Path("/", page) for page in pages}
    pieces, kept, is_in_its_section = body_pieces(document.body), [], False
    for piece in pieces:
        is_its_own = any(said.session == session for said in quotes_in(piece.text))
        is_its_own |= not targets.isdisjoint(linked_paths(piece.text, Path("/", version.path)))
        if piece.is_heading:
            is_in_its_section = is_its_own
        if not (is_its_own or is_in_its_section):
            kept.append(piece)
    if len(kept) == len(pieces):
        return version.text
    return as_shared(without_lost_words(document.head + joined(kept), version.text), is_as_generated(version.text))
