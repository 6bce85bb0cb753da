"""Fetches a model into the Hugging Face cache. Nothing else in search makes a request."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

from consolidator.files.text import read_text, replace_text
from consolidator.home.config import Home
from consolidator.redact import redact
from consolidator.search.semantic.model_files import (
    SETTINGS_FILES,
    UnavailableError,
    download_record,
    locate,
    own_folder,
    usable_weights,
)
from consolidator.text.prose import shorten


def fetch_if_missing(home: Home, model: str, tell: Callable[[str], None]) -> None:
    """Records where the model is, as a scheduler may not know the hub's cache; or why it is not there."""
    if own_folder(home, model):
        return
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read on import
    try:
        record = {"folder": str(locate(home, model).folder)}
    except UnavailableError:
        tell(f"Downloading {model} for search by meaning.")
        try:
            record = {"folder": str(_fetch(model))}
        except Exception as error:  # the hub raises its own errors, its HTTP client's and the system's
            record = {"error": shorten(redact(str(error)), 200).rstrip(".") or type(error).__name__}
    path, text = download_record(home, model), json.dumps(record)
    if read_text(path) != text:
        replace_text(path, text)


def _fetch(model: str) -> Path:
    from huggingface_hub import hf_hub_download, model_info
    from huggingface_hub.utils.tqdm import disable_progress_bars

    if not sys.stderr.isatty():
        disable_progress_bars()
    offered = {file.rfilename for file in model_info(model, timeout=30).siblings or []}
    if "tokenizer.json" not in offered:
        raise UnavailableError("it has no tokenizer.json")
    # The weights come last, so a folder that has them is whole.
    fetched = {name: hf_hub_download(model, name) for name in SETTINGS_FILES if name in offered}
    folder = Path(fetched["tokenizer.json"]).parent
    weights = next((name for name in usable_weights(folder) if name in offered), None)
    if weights is None:
        raise UnavailableError("it has neither ONNX weights nor a BERT's safetensors")
    for name in filter(offered.__contains__, (f"{weights}_data", weights)):
        hf_hub_download(model, name, revision=folder.name)
    return folder
