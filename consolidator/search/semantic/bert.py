"""Runs a BERT encoder from its safetensors with numpy alone, as many models are published in no other form."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from consolidator.search.semantic.model_files import UnavailableError, settings_in

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
_TYPES = {"F32": "<f4", "F16": "<f2"}


class Bert:
    """The forward pass of a BERT, on weights that stay in the mapped file."""

    def __init__(self, weights: Path) -> None:
        config = settings_in(weights.with_name("config.json"))
        self._layers: int = config["num_hidden_layers"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config.get("layer_norm_eps", 1e-12)
        self._tensors = _mapped_tensors(weights)

    def __call__(self, ids: Integers, mask: Integers) -> Floats:
        """The last layer's state for each token of each text."""
        texts, length = ids.shape
        state = self._tensors["embeddings.word_embeddings.weight"][ids].astype(np.float32)
        state += self._tensors["embeddings.position_embeddings.weight"][:length]
        state += self._tensors["embeddings.token_type_embeddings.weight"][0]
        state = self._normalized(state.reshape(texts * length, -1), "embeddings")
        padding = ((mask - 1) * 1e9).astype(np.float32)[:, None, None, :]
        for number in range(self._layers):
            layer = f"encoder.layer.{number}"
            attended = self._dense(self._attention(state, padding, layer), f"{layer}.attention.output.dense")
            state = self._normalized(state + attended, f"{layer}.attention.output")
            widened = _gelu(self._dense(state, f"{layer}.intermediate.dense"))
            state = self._normalized(state + self._dense(widened, f"{layer}.output.dense"), f"{layer}.output")
        return state.reshape(texts, length, -1)

    def _attention(self, state: Floats, padding: Floats, layer: str) -> Floats:
        shape = len(padding), padding.shape[-1], self._heads, -1
        query, key, value = (
            self._dense(state, f"{layer}.attention.self.{name}").reshape(shape).swapaxes(1, 2)
            for name in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(2, 3) * query.shape[-1] ** -0.5 + padding
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        mixed: Floats = scores @ value / scores.sum(-1, keepdims=True)
        return mixed.swapaxes(1, 2).reshape(state.shape)

    def _dense(self, state: Floats, name: str) -> Floats:
        result = state @ self._tensors[f"{name}.weight"].T
        result += self._tensors[f"{name}.bias"]
        return result

    def _normalized(self, state: Floats, name: str) -> Floats:
        state -= state.mean(-1, keepdims=True)
        state /= np.sqrt(np.square(state).mean(-1, keepdims=True) + self._epsilon)
        state *= self._tensors[f"{name}.LayerNorm.weight"]
        state += self._tensors[f"{name}.LayerNorm.bias"]
        return state


def _gelu(state: Floats) -> Floats:
    """The usual tanh form, as numpy has no error function. It works in place, since these arrays are the largest."""
    gate = np.square(state)
    gate *= 0.0356774
    gate += 0.7978846
    gate *= state
    np.tanh(gate, out=gate)
    gate += 1
    state *= gate
    state *= 0.5
    return state


def _mapped_tensors(path: Path) -> dict[str, Floats]:
    """Maps the file, where the `safetensors` library would copy each tensor into memory.

    Most of a multilingual model is its vocabulary, of which only the rows in use are ever read.
    """
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    if start > len(data):
        raise UnavailableError(f"{path} is not a safetensors file")
    tensors = {}
    for name, tensor in json.loads(data[8:start].tobytes()).items():
        if name.endswith((".weight", ".bias")):
            if tensor["dtype"] not in _TYPES:
                raise UnavailableError(f"{path} holds {tensor['dtype']} numbers, which are not supported")
            first, last = tensor["data_offsets"]
            values = data[start + first : start + last].view(_TYPES[tensor["dtype"]]).reshape(tensor["shape"])
            # An unaligned matrix is multiplied many times slower than a copy of it.
            is_table = name.endswith("word_embeddings.weight")
            tensors[name.removeprefix("bert.")] = values if is_table else np.require(values, np.float32, "A")
    return tensors
