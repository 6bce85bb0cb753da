"""Whether search by meaning works, for `doctor`."""

from contextlib import closing
from typing import Literal

from consolidator.home.config import Config, Home
from consolidator.search.semantic.model import cause_of, load, model_of
from consolidator.search.semantic.model_files import NotDownloadedError
from consolidator.store.db.database import open_if_current, scratch
from consolidator.store.index.vectors import Vectors
from consolidator.text.prose import count_of


def health(home: Home, config: Config) -> tuple[Literal["ok", "note", "problem"], str]:
    """Runs the model and sqlite-vec once. It downloads and changes nothing, and takes no lock."""
    if not config.semantic_enabled:
        return "note", "off, so search goes by words alone: set `enabled = true` under [semantic]"
    model = model_of(config)
    try:
        encoder = load(home, config)
        with closing(open_if_current(home) or scratch(home, filled=False)) as db:
            vectors = Vectors(db)
            vectors.nearest(encoder.identity, encoder.query("test"), [], 1)
            embedded, waiting, new_notes = vectors.counts(encoder.identity)
    except NotDownloadedError as error:
        return "note", str(error)
    except Exception as error:
        return "problem", cause_of(error)
    if waiting or new_notes:
        behind = count_of(new_notes, "note") if new_notes else count_of(waiting, "passage")
        return "note", f"{model}, with {behind} for `consolidator run` to embed"
    return "ok", f"{model}, with {count_of(embedded, 'passage')} embedded"
