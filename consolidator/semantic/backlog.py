"""Downloads the model and embeds what is new. Call these with the store closed: they take its lock only briefly."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from consolidator.config import Config, Home
from consolidator.semantic.download import download
from consolidator.semantic.files import NotDownloadedError, UnavailableError, locate, own_folder
from consolidator.semantic.loading import carrying_on, load, model_of, require_extra
from consolidator.store.lock import Lock
from consolidator.store.vectors import locked_vectors

_NOTES_AT_ONCE = 100
_PASSAGES_AT_ONCE = 256

Tell = Callable[[str], None]


def embed_backlog(home: Home, config: Config, tell: Tell) -> int:
    """Returns how many passages were embedded. Each batch is saved, so a run that is cut short loses little."""
    done = 0
    if config.semantic_enabled:
        with _working(home, tell) as is_alone:
            if is_alone:
                _fetch_if_missing(home, model_of(config), tell, UnavailableError)
                for count in _batches(home, config, tell):
                    done += count
    return done


def fetch_once(home: Home, config: Config, tell: Tell) -> None:
    """For a search that comes before any run. After a failure only `run` tries again, so searches stay quick."""
    if config.semantic_enabled and home.root.is_dir():
        with _working(home, lambda notice: None) as is_alone:  # the search itself reports what is wrong
            if is_alone:
                _fetch_if_missing(home, model_of(config), tell, NotDownloadedError)


@contextmanager
def _working(home: Home, tell: Tell) -> Iterator[bool]:
    """Says whether no other process is at this work. One that is will also embed what this one has added."""
    notices: list[str] = []
    with closing(Lock(home.root / "embedding.lock")) as lock, carrying_on(notices):
        yield lock.try_acquire()
    for notice in notices:
        tell(notice)


def _fetch_if_missing(home: Home, model: str, tell: Tell, missing: type[UnavailableError]) -> None:
    require_extra()
    if own_folder(home, model) is None:
        try:
            locate(home, model)
        except missing:
            tell(f"Fetching {model} for search by meaning.")
            download(home, model)


def _batches(home: Home, config: Config, tell: Tell) -> Iterator[int]:
    identity = locate(home, model_of(config)).identity
    while True:
        with locked_vectors(home) as vectors:
            if vectors.split(_NOTES_AT_ONCE) < _NOTES_AT_ONCE:
                _, waiting, _ = vectors.counts(identity)
                break
    if waiting > _PASSAGES_AT_ONCE:
        tell(f"Embedding {waiting:,} passages. Other commands work meanwhile, and the next run resumes if this stops.")
    embedded: dict[str, bytes] = {}
    while True:
        with locked_vectors(home) as vectors:
            vectors.save(identity, embedded)
            vectors.split()
            texts = vectors.waiting(identity, _PASSAGES_AT_ONCE)
        yield len(embedded)
        if not texts:
            return
        encoder = load(home, config)  # only now, as most runs have nothing to embed
        identity, embedded = encoder.identity, encoder.passages(texts)
