import json

import pytest

from consolidator.search.semantic.model_files import UnavailableError, describe


def described(folder, pooling):
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling))
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).write_text("{}")
    return describe(folder)


def test_a_pooling_mode_given_by_name_means_what_its_flag_does(tmp_path):
    by_flag = described(tmp_path, {"pooling_mode_cls_token": True})
    assert described(tmp_path, {"pooling_mode": "cls"}) == by_flag != described(tmp_path, {"pooling_mode": "mean"})
    with pytest.raises(UnavailableError, match="lasttoken pooling"):
        described(tmp_path, {"pooling_mode": "lasttoken"})
