"""Texts to vectors."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from consolidator.semantic.bert import Bert, Floats
from consolidator.semantic.files import SAFETENSORS, ModelFiles
from consolidator.semantic.onnx import Onnx
from consolidator.semantic.tokens import Tokens

_BATCH_TOKENS = 768
_LONGEST_TEXT = 2000
_UNRELATED = ("Rename the variable.", "The soup needs more salt.", "Our train leaves at noon.", "Whales are mammals.")


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        self.identity = files.identity
        self._files = files
        self._tokens = Tokens(files.folder / "tokenizer.json", files.max_tokens)
        self._network = Bert(files.weights) if files.weights.name == SAFETENSORS else Onnx(files.weights)

    def query(self, text: str) -> bytes:
        return self._encode([self._files.query_prefix + text])[0]

    def passages(self, texts: Sequence[str]) -> dict[str, bytes]:
        return dict(zip(texts, self._encode([self._files.passage_prefix + text for text in texts]), strict=True))

    @cached_property
    def chance(self) -> float:
        """The cosine of texts that have nothing in common: near 0 for some models, and 0.7 for others."""
        vectors = list(self.passages(_UNRELATED).values())
        return max(0.0, float(similarities(vectors, vectors)[np.triu_indices(len(vectors), 1)].mean()))

    def closeness(self, cosine: float) -> float:
        """0 for unrelated texts and 1 for equal ones, so that one threshold serves every model."""
        return round((cosine - self.chance) / (1 - self.chance), 3)

    def _encode(self, texts: list[str]) -> list[bytes]:
        tokens = self._tokens.ids([text[:_LONGEST_TEXT] for text in texts]) if texts else []
        vectors = [b""] * len(texts)
        for batch in _batches(tokens):
            for index, vector in zip(batch, self._pooled([tokens[index] for index in batch]), strict=True):
                # A byte for each dimension takes a quarter of the room, and moves a cosine by about 0.001.
                vectors[index] = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
        return vectors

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


def similarities(rows: list[bytes], columns: list[bytes]) -> Floats:
    def unit(vectors: list[bytes]) -> Floats:
        matrix = np.frombuffer(b"".join(vectors), np.int8).reshape(len(vectors), -1).astype(np.float32)
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        return matrix

    return unit(rows) @ unit(columns).T
