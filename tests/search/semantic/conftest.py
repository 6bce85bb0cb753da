"""Most tests here run twice: with a toy model, and in `make test-all` with a real one."""

import os
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from consolidator.search.semantic.model import DEFAULT_MODEL
from tests.search.semantic.setting import SMALL_MODEL, turn_on
from tests.search.semantic.toy_model import write_toy_model

_REACH_THE_HUB = ("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


@pytest.fixture(scope="session")
def download_model(request):
    """Each model is downloaded once, into pytest's cache folder."""
    cache = request.config.cache.mkdir("models")

    def fetch(name):
        wanted = ["*.json", "model.safetensors" if name.startswith("sentence-transformers/") else "onnx/model.onnx"]
        whole = cache / f"{name.replace('/', '--')}.path"
        if not whole.exists() or not (cache / whole.read_text()).is_file():
            folder = Path(snapshot_download(name, allow_patterns=wanted, cache_dir=cache, token=False))
            whole.write_text(str((folder / "config.json").relative_to(cache)))
        return (cache / whole.read_text()).parent

    return fetch


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return write_toy_model(tmp_path_factory.mktemp("toy"))


@pytest.fixture(params=["toy", pytest.param("real", marks=pytest.mark.slow)])
def small(request, toy):
    if request.param == "toy":
        return toy
    return request.getfixturevalue("download_model")(SMALL_MODEL)


@pytest.fixture(scope="session")
def multilingual(download_model):
    return download_model(DEFAULT_MODEL)


@pytest.fixture
def product(product, small):
    product.uses_large_libraries = True
    turn_on(product, small)
    return product


@pytest.fixture
def hub():
    """The variables that this machine needs to reach the hub."""
    return {name: value for name, value in os.environ.items() if name.upper().startswith(_REACH_THE_HUB)}
