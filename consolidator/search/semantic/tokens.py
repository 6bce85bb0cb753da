"""Text to a model's token ids."""

import unicodedata
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer, Truncation

_SPECIAL_PIECES = 8
_LONGEST_PIECE = 16


class Tokens:
    """A model's tokenizer."""

    def __init__(self, path: Path, limit: int) -> None:
        self._settings: dict[str, Any] = msgspec.json.decode(path.read_bytes())
        self._truncation = Truncation(limit)
        is_sentencepiece = (self._settings.get("normalizer") or {}).get("type") == "Precompiled"
        can_trim = is_sentencepiece and self._settings["model"].get("type") == "Unigram"
        self._whole = None if can_trim else Tokenizer.from_file(str(path)).compile()

    def ids(self, texts: list[str]) -> list[list[int]]:
        texts = [_plain(text) for text in texts]
        if self._whole:
            return [self._encode(self._whole, text) for text in texts]
        tokenizer, true_ids = self._trimmed_to(texts)
        return [[true_ids[token] for token in self._encode(tokenizer, text)] for text in texts]

    def _encode(self, tokenizer: Any, text: str) -> list[int]:
        return list(tokenizer.encode(text, padding=None, truncation=self._truncation).ids)

    def _trimmed_to(self, texts: list[str]) -> tuple[Any, list[int]]:
        """A tokenizer of only the pieces that these texts hold, and the true id of each.

        It splits them as the whole one does. Compiling all of a multilingual vocabulary takes 2 seconds and 300 MB.
        """
        words = {"▁" + word for text in texts for word in text.split()}
        held = {
            word[start : start + size]
            for word in words
            for start in range(len(word))
            for size in range(1, min(_LONGEST_PIECE, len(word) - start) + 1)
        }
        model = self._settings["model"]
        numbers = [n for n, (piece, _) in enumerate(model["vocab"]) if n < _SPECIAL_PIECES or piece in held]
        trimmed = {
            **self._settings,
            "model": {**model, "vocab": [model["vocab"][number] for number in numbers]},
            "added_tokens": [token for token in self._settings["added_tokens"] if token["id"] < _SPECIAL_PIECES],
        }
        return Tokenizer.from_str(msgspec.json.encode(trimmed).decode()).compile(), numbers


def _plain(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in unicodedata.normalize("NFKC", text))
