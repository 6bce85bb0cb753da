"""Loads the configured model, or says why it cannot be."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from consolidator.home.config import Config, Home
from consolidator.search.semantic.model_files import ModelFiles, NotDownloadedError, UnavailableError, locate
from consolidator.store.db.database import open_if_current, scratch
from consolidator.store.index.vectors import Vectors
from consolidator.text.prose import count_of, shorten

if TYPE_CHECKING:
    from consolidator.search.semantic.encoder import Encoder

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_EXTRA = ("huggingface_hub", "numpy", "sqlite_vec", "tokenizers")


def model_of(config: Config) -> str:
    return config.semantic_model or DEFAULT_MODEL


def require_extra() -> None:
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        raise UnavailableError(f"the `semantic` extra is not installed ({', '.join(missing)} not found)")


def model_files(home: Home, config: Config) -> ModelFiles:
    require_extra()
    return locate(home, model_of(config))


def load(home: Home, config: Config) -> "Encoder":
    """Never downloads. Call it, and use what it returns, inside `errors_as_notices`."""
    return _encoder(model_files(home, config))


@lru_cache(maxsize=1)
def _encoder(files: ModelFiles) -> "Encoder":
    # Read when numpy is imported. Its threads spin for each other, which triples a search on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from consolidator.search.semantic.encoder import Encoder

    return Encoder(files)


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, UnavailableError) else shorten(f"{type(error).__name__}: {error}", 240)


@contextmanager
def errors_as_notices(notices: list[str]) -> Iterator[None]:
    """Turns any failure into a notice: a damaged model fails in each library's own way, and must stop no command."""
    try:
        yield
    except Exception as error:
        notice = f"Search by meaning is not working: {cause_of(error).rstrip('.')}."
        if notice not in notices:
            notices.append(notice)


def health(home: Home, config: Config) -> tuple[Literal["ok", "note", "problem"], str]:
    """For `doctor`: runs the model and sqlite-vec once. It downloads and changes nothing, and takes no lock."""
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
