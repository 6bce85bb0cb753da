"""Embeds the passages that have no vector yet. The store's lock is taken only to read a batch and to save it."""

from collections.abc import Callable
from contextlib import closing

from consolidator.home import paths
from consolidator.home.config import Config, Home
from consolidator.search.semantic.model import errors_as_notices, load, model_files, model_of, require_extra
from consolidator.search.semantic.model_files import fetch_if_missing
from consolidator.store.db.lock import Lock
from consolidator.store.index.vectors import locked_vectors

_NOTES_AT_ONCE = 100
_PASSAGES_AT_ONCE = 256
_PASSAGES_BEFORE_A_SEARCH = 96


def embed_backlog(home: Home, config: Config, tell: Callable[[str], None], may_download: bool) -> None:
    """Call it with the store closed. Each batch is saved, so a run that is cut short loses little."""
    if not config.semantic_enabled:
        return
    notices: list[str] = []
    with errors_as_notices(notices), closing(Lock(home.root / paths.EMBEDDING_LOCK)) as lock:
        if not lock.try_acquire():
            return  # another run is embedding, and goes on until nothing is left
        require_extra()
        if may_download:
            fetch_if_missing(home, model_of(config), tell)
        if _embed_batch(home, config, _PASSAGES_AT_ONCE, wait=True):
            tell("Embedding the rest for search by meaning. Other commands work meanwhile, and a later run resumes it.")
            while _embed_batch(home, config, _PASSAGES_AT_ONCE, wait=True):
                pass
    for notice in notices:
        tell(notice)


def embed_newest(home: Home, config: Config, notices: list[str]) -> None:
    """One small batch, unless the store is busy, so that a note just written is found without a run."""
    if _embed_batch(home, config, _PASSAGES_BEFORE_A_SEARCH, wait=False):
        notices.append("Some notes are not yet found by meaning. `consolidator run` embeds them.")


def _embed_batch(home: Home, config: Config, size: int, wait: bool) -> bool:
    """Returns whether more is left."""
    identity = model_files(home, config).identity
    with locked_vectors(home, wait) as vectors:
        if vectors is None:
            return False
        vectors.split(_NOTES_AT_ONCE)
        texts = vectors.waiting(identity, size)
        if not texts:
            return vectors.is_behind(identity)
    encoder = load(home, config)  # only now, as most runs have nothing to embed
    embedded = encoder.passages(texts)
    with locked_vectors(home, wait) as vectors:
        if vectors is None:
            return False
        vectors.save(encoder.identity, embedded)
        return vectors.is_behind(identity)
