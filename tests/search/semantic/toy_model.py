"""A model that is made in milliseconds: a BERT with no layers, whose words of one meaning share a vector."""

import json
import string
from itertools import product

import numpy as np
from safetensors.numpy import save_file

WIDTH = 384
MEANINGS = [
    "back backup copy snapshot dump",
    "database postgres data",
    "migration migrating altering change",
    "schema tables columns",
    "water irrigate",
    "plants flowers",
    "morning daily",
    "commit messages imperative",
    "button focus ring",
]


def write_toy_model(folder, seed=0):
    # Any other word falls into pairs of letters, with short vectors of their own.
    pieces = [*string.ascii_lowercase, *string.digits, *map("".join, product(string.ascii_lowercase, repeat=2))]
    tokens = ["[UNK]", "[CLS]", "[SEP]", *pieces, *(f"##{piece}" for piece in pieces)]
    chance = np.random.default_rng(seed)
    vectors = {token: 0.1 * chance.standard_normal(WIDTH) for token in tokens}
    for meaning in MEANINGS:
        vectors |= dict.fromkeys(meaning.split(), chance.standard_normal(WIDTH))
    tensors = {
        "embeddings.word_embeddings.weight": np.array(list(vectors.values())),
        "embeddings.position_embeddings.weight": np.zeros((256, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((1, WIDTH)),
        "embeddings.LayerNorm.weight": np.ones(WIDTH),
        "embeddings.LayerNorm.bias": np.zeros(WIDTH),
    }
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 0, "num_attention_heads": 1}
    config["layer_norm_eps"] = 100  # so large that short vectors stay short
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(_tokenizer(list(vectors))))
    return folder


def _tokenizer(tokens):
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: number for number, token in enumerate(tokens)},
        },
    }
