"""Reads OMP's session files, which are Pi's with a line for the title in front."""

from consolidator.clients.lines import Record
from consolidator.clients.omp import CLIENT
from consolidator.clients.pi.transcript import PiReader


class OmpReader(PiReader):
    """Differs from Pi's reader in the client's name, and in how it takes a path."""

    name = "omp"
    client = CLIENT

    @staticmethod
    def recognizes(record: Record) -> bool:
        return record.get("type") == "title" and "pad" in record
