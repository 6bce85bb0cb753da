"""What the tests of search by meaning share."""

import json
from datetime import UTC, datetime

import pytest

from consolidator.home.config import Home, load_config
from consolidator.store.opening import open_store

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"
MIGRATIONS = "Back up the database before running a schema migration."
PARAPHRASE = "keep a copy of postgres prior to altering tables"
WITHOUT_EXTRA = (
    "-c",
    "import sys; sys.modules.update(dict.fromkeys(['huggingface_hub', 'numpy', 'onnxruntime', 'sqlite_vec', "
    "'tokenizers'])); from consolidator.cli.main import main; main()",
)

# For a test that brings its own model, or runs none.
once = pytest.mark.parametrize("small", ["toy"], indirect=True, ids=["once"])


def turn_on(product, model, **others):
    product.configure(f"[semantic]\nenabled = true\nmodel = {json.dumps(str(model))}", **others)


def stock(product):
    """Three entries, of which the first answers PARAPHRASE."""
    return [
        product.remember(MIGRATIONS, "--user", keywords="migration, schema"),
        product.remember("Write commit messages in the imperative mood.", "--user", keywords="commit message"),
        product.remember("Give every button a visible focus ring.", "--user", keywords="button, focus ring"),
    ]


def vectors(product):
    return {digest for (digest,) in product.sql("SELECT digest FROM vectors")}


def settings(product):
    home = Home.from_environment(product.env)
    return home, load_config(home)


def reading(product):
    return open_store(*settings(product), "read", datetime.now(UTC), product.env)
