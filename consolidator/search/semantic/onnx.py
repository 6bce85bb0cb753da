"""Runs an encoder that was exported to ONNX."""

import os
from pathlib import Path

import numpy as np

from consolidator.search.semantic.bert import Floats, Integers


class Onnx:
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
