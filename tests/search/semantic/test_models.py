"""Getting a model, running it, and doing without."""

import shutil
import sys

import pytest
from tokenizers import Tokenizer, Truncation

from consolidator.search.semantic.encoder import Encoder, cosines
from consolidator.search.semantic.model import health
from consolidator.search.semantic.model_files import describe
from consolidator.search.semantic.tokens import Tokens
from tests.builders import prompt, spool
from tests.search.semantic.setting import (
    MIGRATIONS,
    PARAPHRASE,
    SMALL_MODEL,
    WITHOUT_EXTRA,
    once,
    settings,
    stock,
    turn_on,
)

TEXTS = [
    MIGRATIONS,
    "x",
    "本番へ配備する前にｄｒｙ－ｒｕｎを実行する",
    "Ça marche… naïve ① 😀 src/app.py",
    "word " * 400,
]


@once
def test_only_a_run_downloads_the_model(product, hub):
    product.env |= hub
    cache = product.root / ".cache" / "huggingface" / "hub"
    product.configure(f'[semantic]\nmodel = "{SMALL_MODEL}"')
    entry = stock(product)[0]
    product.ok("run")
    turn_on(product, SMALL_MODEL)
    assert "not downloaded yet" in product.ok("search", PARAPHRASE).stderr
    assert "not downloaded yet" in product.ok("run", "--no-download").stderr
    product.ok("run", "--dry-run")
    product.context("UserPromptSubmit", prompt="Run the schema migration")
    assert not cache.exists()
    assert f"Downloading {SMALL_MODEL}" in product.ok("run").stderr
    product.env |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(product.root / "elsewhere")}
    assert product.ok("run").stderr == ""
    assert product.search(PARAPHRASE)[0]["path"] == str(entry)
    assert health(*settings(product))[0] == "ok"


def carries_on(product, cause, **options):
    source = product.write("input.jsonl", spool([prompt("Paint the lighthouse")]))
    assert cause in product.ok("run", source, **options).stderr
    done = product.ok("search", "--all-projects", "lighthouse", **options)
    return "Paint the lighthouse" in done.stdout and cause in done.stderr


@once
def test_without_the_extra(product, monkeypatch):
    assert carries_on(product, "`semantic` extra is not installed", launcher=WITHOUT_EXTRA)
    monkeypatch.setitem(sys.modules, "sqlite_vec", None)
    assert health(*settings(product)) == ("problem", "the `semantic` extra is not installed (sqlite_vec not found)")


@once
def test_without_the_network(product):
    turn_on(product, SMALL_MODEL)
    assert carries_on(product, "could not be downloaded", HF_HUB_OFFLINE="1")


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [(None, "neither a folder nor a hub name"), ("config.json", "cannot be read"), ("weights", "its name")],
)
def test_with_a_missing_or_damaged_model(product, small, damaged, cause):
    folder = product.root / "model"
    if damaged == "weights":
        weights = describe(shutil.copytree(small, folder)).weights
        weights.write_text("{broken")
        cause = weights.name
    elif damaged:
        (shutil.copytree(small, folder) / damaged).write_text("{broken")
    turn_on(product, folder)
    assert carries_on(product, cause)
    status, message = health(*settings(product))
    assert status == "problem"
    assert cause in message


def test_health_says_what_is_left_to_do(product):
    stock(product)
    status, message = health(*settings(product))
    assert status == "note"
    assert "3 notes for `consolidator run`" in message
    product.configure()
    assert health(*settings(product))[1].startswith("off")


def test_with_the_feature_off_nothing_of_it_is_imported(product):
    stock(product)
    product.ok("run")
    product.configure()
    imported = product.ok("search", "migration", "--json", launcher=("-X", "importtime", "-m", "consolidator")).stderr
    assert "consolidator.search.ranking" in imported
    assert [name for name in ("semantic", "numpy", "sqlite_vec", "huggingface", "passages") if name in imported] == []


def test_safetensors_give_the_vectors_that_onnx_gives(download_model):
    folders = download_model(SMALL_MODEL), download_model("sentence-transformers/all-MiniLM-L6-v2")
    assert [describe(folder).weights.suffix for folder in folders] == [".onnx", ".safetensors"]
    found = (list(Encoder(describe(folder)).passages(TEXTS).values()) for folder in folders)
    assert cosines(*found).diagonal().min() > 0.999


def test_the_trimmed_vocabulary_splits_as_the_whole_one_does(multilingual):
    file = multilingual / "tokenizer.json"
    whole, trimmed = Tokenizer.from_file(str(file)).compile(), Tokens(file, 128)
    expected = [list(whole.encode(text, padding=None, truncation=Truncation(128)).ids) for text in TEXTS]
    assert [trimmed.ids([text])[0] for text in TEXTS] == expected
