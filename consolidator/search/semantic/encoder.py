"""Texts to vectors."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from consolidator.search.semantic.bert import Bert, Floats
from consolidator.search.semantic.model_files import SAFETENSORS, ModelFiles
from consolidator.search.semantic.onnx import Onnx
from consolidator.search.semantic.tokens import Tokens

_BATCH_TOKENS = 768
_LONGEST_TEXT = 2000
_UNRELATED = ("Rename the variable.", "The soup needs more salt.", "Our train leaves at noon.", "Whales are mammals.")
_SMALL_TALK = (
    "Yes, go ahead and do that.",
    "Commit the changes.",
    "Can you check this and fix it?",
    "Done. Here is what I changed.",
    "Let me look at the code first.",
    "What should I do next?",
    "That did not work, try again.",
    "Update the file.",
)


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        self.identity = files.identity
        self._files = files
        self._tokens = Tokens(files.folder / "tokenizer.json", files.max_tokens)
        self._network = Bert(files.weights) if files.weights.name == SAFETENSORS else Onnx(files.weights)

    def query(self, text: str) -> bytes:
        """Without what it shares with the small talk of every session, which would otherwise be near to any query."""
        (vector,) = self._encode([self._files.query_prefix + text])
        return _packed(vector - (vector @ self._small_talk) * self._small_talk)

    def passages(self, texts: Sequence[str]) -> dict[str, bytes]:
        return dict(zip(texts, map(_packed, self._as_passages(texts)), strict=True))

    def closeness(self, cosine: float) -> float:
        """Of two passages: 0 if they are unrelated and 1 if equal, so that one threshold serves every model."""
        return round((cosine - self.chance) / (1 - self.chance), 3)

    def closeness_to_query(self, cosine: float) -> float:
        """On the same scale. What all texts share went with the small talk, and is left only in the passage."""
        return round(cosine / math.sqrt(1 - self.chance), 3)

    @cached_property
    def chance(self) -> float:
        """The cosine of texts that have nothing in common: near 0 for some models, and 0.7 for others."""
        vectors = self._as_passages(_UNRELATED)
        return max(0.0, float(np.mean([first @ second for first, second in combinations(vectors, 2)])))

    @cached_property
    def _small_talk(self) -> Floats:
        return _unit(np.mean(self._as_passages(_SMALL_TALK), axis=0))

    def _as_passages(self, texts: Sequence[str]) -> list[Floats]:
        return self._encode([self._files.passage_prefix + text for text in texts])

    def _encode(self, texts: list[str]) -> list[Floats]:
        tokens = self._tokens.ids([text[:_LONGEST_TEXT] for text in texts])
        vectors: dict[int, Floats] = {}
        for batch in _batches(tokens):
            vectors.update(zip(batch, _unit(self._pooled([tokens[index] for index in batch])), strict=True))
        return [vectors[index] for index in range(len(texts))]

    def _pooled(self, tokens: list[list[int]]) -> Floats:
        ids, mask = np.zeros((2, len(tokens), max(map(len, tokens))), np.int64)
        for row, own in enumerate(tokens):
            ids[row, : len(own)], mask[row, : len(own)] = own, 1
        states = self._network(ids, mask)
        if states.ndim == 2:
            return states
        # The sum points the same way as the mean.
        pooled: Floats = states[:, 0] if self._files.pools_first_token else (states * mask[:, :, None]).sum(1)
        return pooled


def _batches(tokens: list[list[int]]) -> Iterator[list[int]]:
    """Texts of like length go together, so that little time is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(tokens)), key=lambda index: len(tokens[index])):
        if batch and (len(batch) + 1) * len(tokens[index]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _unit(vectors: Floats) -> Floats:
    unit: Floats = (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)
    return unit


def _packed(vector: Floats) -> bytes:
    """A byte for each dimension takes a quarter of the room, and hardly moves a cosine."""
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))


def cosines(rows: list[bytes], columns: list[bytes]) -> Floats:
    def unpacked(vectors: list[bytes]) -> Floats:
        return _unit(np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32))

    return unpacked(rows) @ unpacked(columns).T
