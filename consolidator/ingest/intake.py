"""Takes what is new in input files into the ledger."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate

import msgspec

from consolidator.clients.registry import private_patterns
from consolidator.ingest.reading import Cursor, Reading, parse_error_in, read, read_rows, read_whole
from consolidator.ingest.rejects import set_aside
from consolidator.ingest.sources import READERS, Source, unknown_format_message
from consolidator.model import Session
from consolidator.observations import Observation, Problem
from consolidator.privacy.capture import read_periods
from consolidator.privacy.clip import redact_field
from consolidator.privacy.excluded import ExcludedProjects
from consolidator.privacy.forgotten_values import ForgottenValues
from consolidator.privacy.policy import Privacy
from consolidator.store.store import Store
from consolidator.text.prose import digest
from consolidator.workers import Workers

_MIN_WORKER_BYTES = 20_000
_MAX_WORKER_BYTES = 12 << 20
# A file that no reader knew is looked at again by a release that has more of them.
_KNOWN_FORMATS = digest(*READERS, "zstd", "opencode 2")
_SIGNS_OF_FORMAT = ("has_conversation", "has_skipped")


@dataclass
class IntakeReport:
    """What reading the input found, for the report of a run."""

    files_read: int = 0
    files_unchanged: int = 0
    observations: Counter[str] = field(default_factory=Counter)
    excluded: int = 0
    bad_line_count: int = 0
    bad_lines: list[Problem] = field(default_factory=list)
    unknown_types: Counter[str] = field(default_factory=Counter)
    foreign_files: list[str] = field(default_factory=list)
    format_changes: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    """About paths that the user named."""


class Intake:
    """Reads sources into the ledger, leaving out excluded projects and erased sessions."""

    def __init__(self, store: Store, report: IntakeReport) -> None:
        config, adopted = store.config, [folder.path for folder in store.folders.adopted]
        self._store = store
        self._report = report
        self._privacy = Privacy(store.home, config, private_patterns(), adopted)
        self._forgotten = ForgottenValues(store.home.root)
        self._projects = store.projects()
        self._erased = {record.id.partition(":")[2] for record in store.records.forgotten() if record.how == "erased"}
        # A file with excluded records is read again when the exclusions change.
        periods = read_periods(store.home)
        turned_off = tuple(name for period in periods if not period.until for name in period.names)
        self._exclusions = digest(config.exclude_projects + turned_off, sorted(self._erased))
        self._has_exclusions = bool(config.exclude_projects or turned_off)
        self._gaps = [(period, ExcludedProjects(period.names)) for period in periods if period.until]

    def changed(self, sources: list[Source]) -> list[Source]:
        known = self._store.cursors.stamps([source.name for source in sources])
        return [source for source, then in zip(sources, known, strict=True) if self._needs_reading(source, *then)]

    def _needs_reading(self, source: Source, stamp: str, format_name: str) -> bool:
        """`stamp` and `format_name` are what `_record` stored when the file was last read."""
        if format_name:
            is_unchanged = stamp in (source.stamp, source.stamp + self._exclusions)
        else:
            is_unchanged = stamp == source.stamp + _KNOWN_FORMATS
        if source.in_spool or not is_unchanged:
            return True
        if format_name:
            self._report.files_unchanged += 1
        else:
            self._report_unknown_format(source)
        return False

    def has_more_unread_than(self, sources: list[Source], limit: int) -> bool:
        """In bytes. A long transcript that has gained a turn counts for only that."""
        cursors = (msgspec.json.decode(self._store.cursors.of(source.path)[2], type=Cursor) for source in sources)
        unread = (max(0, source.size - cursor.position.offset) for source, cursor in zip(sources, cursors, strict=True))
        return any(total > limit for total in accumulate(unread))

    def take(self, sources: list[Source], workers: Workers) -> Iterator[Source]:
        """Yields each source once it is in the ledger."""

        def job(source: Source) -> Callable[[], Reading] | None:
            if _MIN_WORKER_BYTES < source.size < _MAX_WORKER_BYTES and source.path.suffix in (".jsonl", ".json"):
                return partial(read_whole, source, self._store.cursors.of(source.path)[2], self._privacy)
            return None

        def stream(source: Source) -> Reading:
            if source.is_database():
                return self._read_database(source)
            return read(source, self._store.cursors.of(source.path)[2], self._privacy)

        for source, result in workers.ahead(sources, job, stream):
            try:
                self._record(source, result())
            except OSError as error:
                if error.filename and os.fspath(error.filename) != str(source.path):
                    raise
                problem = Problem(redact_field(str(source.path)), f"cannot be read: {error.strerror}")
                (self._report.errors if source.named else self._report.warnings).append(problem)
            yield source

    def _read_database(self, source: Source) -> Reading:
        reader = next((reader for reader in READERS.values() if reader.recognizes_database(source.path)), None)
        if reader is None:
            return Reading(Cursor())
        known = msgspec.json.decode(self._store.cursors.of(source.path)[2], type=Cursor).state
        seen = known.get("sessions", {}) if known.get("exclusions") == self._exclusions else {}
        first = Cursor(reader.name)
        reading = read_rows(source, first, reader.database_records(source.path, seen), self._privacy)
        # Each session is read from its start, so only these stamps are kept, and they hold no text.
        kept: dict[str, object] = {"sessions": seen, "exclusions": self._exclusions}
        reading.cursor = Cursor(reader.name, state=kept)

        def noting_what_was_understood(observations: Iterable[Observation]) -> Iterator[Observation]:
            yield from observations
            latest = first.state if any(first.state.get(sign) for sign in _SIGNS_OF_FORMAT) else known
            kept.update({sign: True for sign in _SIGNS_OF_FORMAT if latest.get(sign)})

        reading.observations = noting_what_was_understood(reading.observations)
        return reading

    def _record(self, source: Source, reading: Reading) -> None:
        ledger, report = self._store.ledger, self._report
        excluded_before = report.excluded
        try:
            ledger.add(self._allowed(reading))
        finally:  # what was read before a failure gets its page too
            allowed = [session for session in reading.sessions.values() if not self._excludes(session)]
            self._store.sessions.upsert(map(self._forgotten.redact_session, allowed))
        for session in reading.sessions.values():
            if session.url and session.folder and self._privacy.excludes("", session.url):
                ledger.exclude_folder(session.folder, session.url)
        cursor, stamp = reading.cursor, source.stamp
        has_excluded = report.excluded > excluded_before or len(allowed) < len(reading.sessions)
        is_database = "exclusions" in cursor.state
        if has_excluded and not is_database:
            cursor = Cursor(cursor.format)  # the reader's state could hold excluded text
        if not cursor.format:
            stamp += _KNOWN_FORMATS
        elif has_excluded or is_database:
            stamp += self._exclusions
        if source.in_spool:
            self._consume(source, reading)
        else:
            encoded = self._forgotten.redact_json(msgspec.json.encode(cursor).decode())
            self._store.cursors.save(source.path, stamp, cursor.format, encoded)
        if not cursor.format:
            self._report_unknown_format(source)
            return
        report.files_read += 1
        report.bad_line_count += len(reading.bad_lines)
        report.bad_lines += reading.problems
        report.unknown_types += reading.unknown_types
        if reading.remark:
            report.warnings.append(Problem(redact_field(str(source.path)), reading.remark))

    def _allowed(self, reading: Reading) -> Iterator[Observation]:
        for observation in reading.observations:
            session = reading.sessions.get(observation.session) or Session(observation.session, "")
            if (
                self._excludes(session)
                or self._privacy.excludes(observation.cwd)
                or self._was_off(session, observation)
            ):
                self._report.excluded += 1
            else:
                yield self._forgotten.redact_observation(observation)

    def _was_off(self, session: Session, observation: Observation) -> bool:
        """What happened while capture was off is still in the client's transcripts when it is turned on again."""
        return any(
            period.since <= observation.time <= period.until
            and projects.has(session.cwd, session.folder, session.url, *self._privacy.names_of(observation.cwd))
            for period, projects in self._gaps
        )

    def _excludes(self, session: Session) -> bool:
        if session.id in self._erased:
            return True
        if not self._has_exclusions:
            return False
        known = self._projects.find(session)
        url = session.url or (known.url if known else "") or self._store.sessions.excluded_url(session.folder)
        return self._privacy.excludes(session.cwd, session.folder, url)

    def _consume(self, source: Source, reading: Reading) -> None:
        if reading.bad_lines and self._store.can_land:
            kept = set_aside(source.path, reading.bad_lines, self._store.home.rejected, self._privacy.withholds)
            self._report.warnings.append(
                Problem(redact_field(str(source.path)), f"its bad lines were set aside in {kept}")
            )
        self._store.consume(source.path, source.stamp)

    def _report_unknown_format(self, source: Source) -> None:
        if source.named:
            cause = unknown_format_message()
            if error := parse_error_in(source):
                cause += f" ({error})"
            self._report.errors.append(Problem(redact_field(str(source.path)), cause))
        else:
            self._report.foreign_files.append(redact_field(str(source.path)))
