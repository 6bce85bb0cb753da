"""Estimates a request's size. What was spent is always taken from the server's own count."""

import math
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from consolidator.home import paths
from consolidator.home.config import Config, Home

TokenCounter = Callable[[str], int]

_MARGIN = 1.6
"""tiktoken is not the model's own tokenizer. Claude's makes far more tokens of code, and of other languages."""
_SECONDS_TO_LOAD = 20


def by_bytes(text: str) -> int:
    return math.ceil(len(text.encode()) / 3)


def token_counter(home: Home, config: Config, may_download: bool, notices: list[str]) -> TokenCounter:
    if config.llm_tokenizer == "bytes":
        return by_bytes
    cache = os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(home.root / paths.TIKTOKEN_CACHE))
    if not may_download and not (os.path.isdir(cache) and os.listdir(cache)):
        return by_bytes
    import tiktoken

    loaded: list[tiktoken.Encoding] = []

    def load() -> None:
        with suppress(Exception):  # its HTTP client's errors, the system's, or a wrong checksum
            loaded.append(tiktoken.get_encoding("o200k_base"))

    # The download has no time-out of its own.
    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    thread.join(min(_SECONDS_TO_LOAD, max(5, config.llm_timeout_seconds)))
    if not loaded:
        notices.append('tiktoken has no vocabulary, so bytes are counted. `tokenizer = "bytes"` stops it trying.')
        return by_bytes
    return lambda text: math.ceil(len(loaded[0].encode_ordinary(text)) * _MARGIN)
