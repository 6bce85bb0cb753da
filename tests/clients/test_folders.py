"""A client is one folder: it is found by being there, and a hook loads no other."""

import json
import re
import shutil

import pytest

from tests.fake_secrets import noise
from tests.product import ROOT

NEW_CLIENT = """
from consolidator.clients.base import Client
from consolidator.clients.reader import Reader


class FerryReader(Reader):
    name = "ferry"

    @staticmethod
    def recognizes(record):
        return "ferry_said" in record

    def read(self, record):
        self.upsert_session(self.state["session"], self.name, "/shop")
        yield self.event("prompt", 1, record["ferry_said"], "typed")


class Ferry(Client):
    name, title, programs, kinds = "ferry", "Ferry", ("ferry",), {"Said": "prompt"}
    credential_patterns = ("ferry-pass.txt",)

    def folder(self, home):
        return home.folder("FERRY_ROOT", ".ferry")

    def reader(self):
        return FerryReader

    def transcript_folders(self, home):
        return [self.folder(home)]


CLIENT = Ferry()
"""


@pytest.mark.slow
def test_a_new_folder_is_installed_read_and_kept_private(product):
    shutil.copytree(ROOT / "consolidator", product.root / "source/consolidator")
    product.write("source/consolidator/clients/ferry/__init__.py", NEW_CLIENT)
    product.env |= {"PYTHONPATH": str(product.root / "source"), "FERRY_ROOT": str(product.root / "dock")}
    product.write("dock/s.jsonl", [{"ferry_said": "Check the ramp"}])
    secret = noise(24)
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "ferry-pass.txt"}}
    product.hook({**read, "tool_response": secret})

    product.ok("install", "ferry")
    product.ok("run")
    assert "Said" in json.loads((product.root / "dock/hooks.json").read_text())["hooks"]
    assert product.prompts() == ["Check the ramp"]
    assert product.json("status")["observations"]["tool"] == 1
    assert product.holders_of(secret) == []


def test_a_hook_imports_only_its_own_client_and_nothing_slow(product):
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(product.root), "tool_name": "Bash"}
    product.hook(event, "codex")  # the first event compiles the settings
    log = product.ok("codex", keys=json.dumps(event), launcher=("-v", "-m", "consolidator.hooks")).stderr
    imported = set(re.findall(r"(?m)^import '([\w.]+)'", log))
    clients = {name for name in imported if name.startswith("consolidator.clients.")}
    assert clients == {"consolidator.clients.base", "consolidator.clients.codex"}
    assert not imported & {"json", "typing", "pathlib", "dataclasses"}
