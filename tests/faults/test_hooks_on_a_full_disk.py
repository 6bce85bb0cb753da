import json
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.faults.injected import event, kill_after_the_commit, size_limit

RULE = "Check the ferry twice."


def events(product):
    """Each with what its answer must hold."""
    write = {"file_path": str(product.memory / "user/feedback_a.md"), "content": "---\ntype: feedback\n---\nHm\n"}
    return [
        (event(product, "UserPromptSubmit", prompt="Is the ferry in the harbour?"), RULE),
        (event(product, "PreToolUse", "other", tool_name="Bash", tool_input={"command": "sail north"}), RULE),
        (event(product, "SessionStart"), RULE),
        (event(product, "PreToolUse", tool_name="Write", tool_input=write), '"deny"'),
    ]


def prepare(product, has_log):
    """No hook has run yet, so there is no snapshot of the settings. With a log, the rule is only in that."""
    entry = f"---\ntype: feedback\n---\nreminder: {RULE}\nkeywords: ferry, harbour\ntriggers: sail\n"
    product.remember("Moor at the quay.", "--user", keywords="quay")
    product.write("store/memory/user/feedback_ferry.md", entry)
    if has_log:
        kill_after_the_commit(product, "remember", "Coil the rope.", "--keywords", "rope", "--user")
        (product.home / "consolidator.sqlite3-shm").unlink()
    else:
        product.ok("run")
    assert (product.home / "consolidator.sqlite3-wal").exists() == has_log


@pytest.mark.parametrize("has_log", [False, True])
def test_hooks_answer_when_no_byte_can_be_written(product, has_log):
    prepare(product, has_log)
    for payload, expected in events(product):
        assert expected in product.fork_hook(payload, size_limit(0)).wait().stdout, payload
    product.ok("check")


@pytest.mark.slow
@pytest.mark.parametrize("has_log", [False, True])
@pytest.mark.parametrize("fill", ["cat /dev/zero > filler", "n=0; while true > filler$n; do n=$((n + 1)); done"])
def test_hooks_answer_on_a_file_system_that_has_no_block_or_no_inode_left(product, has_log, fill):
    prepare(product, has_log)
    saved = shutil.copytree(product.home, product.root / "saved")
    home, hook = shlex.quote(str(product.home)), f"{shlex.quote(sys.executable)} -m consolidator.hooks claude-code"
    script = [
        f"mount -t tmpfs -o size=4m,nr_inodes=300 none {home} && cd {home} || exit 1",
        f"cp -a {shlex.quote(str(saved))}/. . && {{ {fill}; }}",
        *(f"echo {shlex.quote(payload)} | {hook}; echo" for payload, _ in events(product)),
    ]
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", "\n".join(script)]
    done = subprocess.run(command, env=product.env, capture_output=True, text=True, check=True)
    assert "No space left" in done.stderr
    for answer, (payload, expected) in zip(done.stdout.splitlines(), events(product), strict=True):
        assert expected in answer, (json.loads(payload)["hook_event_name"], done.stderr)
