"""Turns texts into vectors, with a BERT run by numpy or with a model exported to ONNX."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from consolidator.search.semantic.bert import Bert, Floats, Integers
from consolidator.search.semantic.model_files import SAFETENSORS, ModelFiles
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
    """A loaded model. Its vectors are packed, one byte for each dimension."""

    def __init__(self, files: ModelFiles) -> None:
        self.identity = files.identity
        self._files = files
        self._tokens = Tokens(files.folder / "tokenizer.json", files.max_tokens)
        self._network = Bert(files.weights) if files.weights.name == SAFETENSORS else Onnx(files.weights)

    def query(self, text: str) -> bytes:
        """The vector of a query, less the direction of small talk, which would otherwise be near to every query."""
        (vector,) = self._encode([self._files.query_prefix + text])
        return _packed(vector - (vector @ self._small_talk) * self._small_talk)

    def passages(self, texts: Sequence[str]) -> dict[str, bytes]:
        return dict(zip(texts, map(_packed, self._as_passages(texts)), strict=True))

    def closeness(self, cosine: float) -> float:
        """Scales two passages' cosine to 0 if unrelated and 1 if equal, so that one threshold serves every model."""
        return round((cosine - self.chance) / (1 - self.chance), 3)

    def closeness_to_query(self, cosine: float) -> float:
        """On the scale of `closeness`. The formula differs, since `query` removes what all texts have in common."""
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
        ids = np.zeros((len(tokens), max(map(len, tokens))), np.int64)
        mask = np.zeros_like(ids)
        for row, own in enumerate(tokens):
            ids[row, : len(own)] = own
            mask[row, : len(own)] = 1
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


class Onnx:
    """Runs a network that was exported to ONNX."""

    def __init__(self, weights: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        import onnxruntime  # type: ignore[import-untyped]

        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])

    def __call__(self, ids: Integers, mask: Integers) -> Floats:
        """The state of each token of each text or, from a model that pools them itself, of each text."""
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        inputs = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        return np.asarray(self._session.run(None, inputs)[0], np.float32)
