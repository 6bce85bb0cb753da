"""Rollouts that Codex has compressed."""

import sys

from tests.builders import jsonl

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

NAME = ".codex/sessions/2026/03/01/rollout-2026-03-01T09-00-00-t1.jsonl"


def rollout(*prompts):
    lines = [{"type": "session_meta", "payload": {"id": "t1", "cwd": "/work/ferry"}}]
    for number, text in enumerate(prompts):
        item = {"type": "UserMessage", "id": f"m{number}", "content": [{"type": "text", "text": text}]}
        lines.append({"type": "event_msg", "payload": {"type": "item_completed", "turn_id": str(number), "item": item}})
    return jsonl(
        [{"timestamp": f"2026-03-01T09:00:0{n}Z", "ordinal": n, **line} for n, line in enumerate(lines)]
    ).encode()


def test_a_rollout_counts_once_as_it_is_compressed_and_grows(product):
    plain = product.write(NAME, rollout("Add a timetable"))
    product.ok("run")
    plain.unlink()
    product.write(f"{NAME}.zst", zstd.compress(rollout("Add a timetable", "時刻表を直して")))
    assert product.json("run")["warnings"] == []
    product.write(f"{NAME}.zst", zstd.compress(rollout("Add a timetable", "時刻表を直して", "Print it")))
    product.ok("run")
    assert product.prompts() == ["Add a timetable", "時刻表を直して", "Print it"]


def test_damaged_compressed_data_is_named_and_read_once_it_is_whole(product):
    whole = zstd.compress(rollout("Add a timetable"))
    for damaged in (whole[:-20], whole[:4] + b"\xff" * 40):
        product.write(f"{NAME}.zst", damaged)
        (warning,) = product.json("run")["warnings"]
        assert "t1.jsonl.zst" in warning and "damaged or cut off" in warning
    product.write(f"{NAME}.zst", whole)
    product.ok("run")
    assert product.prompts() == ["Add a timetable"]
