"""Finds a model's files, and reads what they say about it. Only `fetch_if_missing` uses the network."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from consolidator.files.text import read_text, replace_text
from consolidator.home import paths
from consolidator.home.config import Home, expand
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten

SETTINGS_FILES = (
    "config.json",
    "tokenizer.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
SAFETENSORS = "model.safetensors"
_ONNX = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx")
_HUB_NAME = lazy(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_MOST_TOKENS = 256
_SAMPLES = 64


class UnavailableError(Exception):
    """Search by meaning cannot run. The message says why, and what to do."""


class NotDownloadedError(UnavailableError):
    """The model is missing only because no run has fetched it yet."""


@dataclass(frozen=True)
class ModelFiles:
    """Where a model's files are, and how its authors say to use it."""

    folder: Path
    weights: Path
    identity: str
    """A digest of the content, so that a moved folder keeps its vectors and a replaced model does not."""
    max_tokens: int
    pools_first_token: bool
    query_prefix: str
    passage_prefix: str


def own_folder(home: Home, model: str) -> Path | None:
    """The folder that the setting names, or None if it is a name on the hub."""
    folder = home.root / expand(model, home.user)
    return None if _HUB_NAME.fullmatch(model) and not folder.is_dir() else folder


def download_record(home: Home, model: str) -> Path:
    """Holds the `folder` in the hub's cache, so that a search need not ask the hub, or the last `error`."""
    return home.root / paths.MODELS / f"{model.replace('/', '--')}.json"


def settings_in(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise UnavailableError(f"{path} cannot be read: {error}") from None


def usable_weights(folder: Path) -> tuple[str, ...]:
    """The weight files that can be run, best first. Safetensors are mapped rather than loaded, so they start faster."""
    config = settings_in(folder / "config.json")
    design = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
    return (SAFETENSORS, *_ONNX) if design == ("bert", "gelu", "absolute") else _ONNX


def locate(home: Home, model: str) -> ModelFiles:
    if folder := own_folder(home, model):
        if not folder.is_dir():
            raise UnavailableError(f"the model {model!r} is neither a folder nor a hub name such as owner/name")
        return describe(folder)
    record = settings_in(download_record(home, model))
    if "folder" in record and Path(record["folder"]).is_dir():
        return describe(Path(record["folder"]))
    if cached := _in_hub_cache(model):
        return cached
    if "error" in record:
        raise UnavailableError(f"{model} could not be downloaded: {record['error']}. `consolidator run` tries again")
    raise NotDownloadedError(f"{model} is not downloaded yet. `consolidator run` fetches it")


def _in_hub_cache(model: str) -> ModelFiles | None:
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(model, "tokenizer.json")
    with suppress(UnavailableError):
        return describe(Path(tokenizer).parent) if isinstance(tokenizer, str) else None
    return None


def describe(folder: Path) -> ModelFiles:
    weights = next((folder / name for name in usable_weights(folder) if (folder / name).is_file()), None)
    if weights is None or not (folder / "tokenizer.json").is_file():
        raise UnavailableError(f"{folder} needs tokenizer.json, and model.onnx or a BERT's {SAFETENSORS}")
    stages = {module["type"].rpartition(".")[2] for module in settings_in(folder / "modules.json")}
    pooling = settings_in(folder / "1_Pooling" / "config.json")
    modes = {name for name, chosen in pooling.items() if name.startswith("pooling_mode_") and chosen}
    if named := pooling.get("pooling_mode"):  # newer versions write a name or a list of names, and no flags
        flags = {"mean": "pooling_mode_mean_tokens", "cls": "pooling_mode_cls_token"}
        modes = {flags.get(name, f"{name} pooling") for name in (named if isinstance(named, list) else [named])}
    known = {"Transformer", "Pooling", "Normalize", "pooling_mode_mean_tokens", "pooling_mode_cls_token"}
    if unknown := (stages | modes) - known:
        raise UnavailableError(f"the model in {folder} needs {', '.join(sorted(unknown))}, which is not supported")
    prompts = settings_in(folder / "config_sentence_transformers.json").get("prompts") or {}
    length = settings_in(folder / "sentence_bert_config.json").get("max_seq_length") or _MOST_TOKENS
    usage = (
        min(length, _MOST_TOKENS),
        "pooling_mode_cls_token" in modes,
        prompts.get("query", ""),
        prompts.get("document") or prompts.get("passage", ""),
    )
    return ModelFiles(folder, weights, _identity([weights, folder / "tokenizer.json"], usage), *usage)


def _identity(files: list[Path], usage: object) -> str:
    """Hashes samples of the files, as hashing half a gigabyte would take longer than the search."""
    found = hashlib.blake2b(repr(usage).encode(), digest_size=8)
    for path in files:
        size = path.stat().st_size
        found.update(str(size).encode())
        with path.open("rb") as file:
            for sample in range(_SAMPLES):
                file.seek(size * sample // _SAMPLES)
                found.update(file.read(4096))
    return found.hexdigest()


def fetch_if_missing(home: Home, model: str, tell: Callable[[str], None]) -> None:
    """Downloads into the hub's cache, and records the folder or the error: a nightly job may not know that cache."""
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
    for name in (f"{weights}_data", weights):
        if name in offered:
            hf_hub_download(model, name, revision=folder.name)
    return folder
