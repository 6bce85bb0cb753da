"""Extraction from the ledger's rows. Workers import this, and so are spared the gate and the landing."""

from collections.abc import Iterable
from typing import Any

from consolidator.extract.extractor import Extraction
from consolidator.extract.resuming import Extracted, extract_from
from consolidator.model import Session
from consolidator.store.ledger.observations import as_observation


def extract_rows(session: Session, rows: Iterable[Any], last_turn: str, begun: Extraction | None = None) -> Extracted:
    return extract_from(begun or Extraction.of(session), map(as_observation, rows), last_turn)
