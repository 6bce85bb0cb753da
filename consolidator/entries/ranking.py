"""How likely a proposal is to be a standing rule, from how it was said and how often."""

import math

from consolidator.entries.quotes import sightings_behind
from consolidator.extract.corrections.scorer import LEAST_SCORE, Strength
from consolidator.model import Note
from consolidator.store.store import Store

_POINTS_FOR_TWICE_AS_OFTEN = 1.5
_HIGHEST_SCORE = 7.0
"""Beyond it, more signs make a sentence no surer."""


def rank_of(store: Store, entry: Note) -> float:
    """Positive, and on the scale of a correction's score. An entry with no sighting ranks as the weakest proposal."""
    corrections = [sighting.correction for sighting in sightings_behind(store, entry)]
    best = max((correction.score for correction in corrections), default=LEAST_SCORE[Strength.PROPOSED])
    sessions = len({evidence.session for evidence in entry.evidence}) or 1
    return min(max(best, 1.0), _HIGHEST_SCORE) + _POINTS_FOR_TWICE_AS_OFTEN * math.log2(sessions)
