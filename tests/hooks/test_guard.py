import os
import subprocess

import pytest

from tests.fake_secrets import noise

GOOD = "---\nname: moor\ntype: feedback\n---\n\nreminder: Moor twice.\nkeywords: mooring\n"
AUTO_MEMORY = '---\nname: moor\ndescription: "Moor twice"\nmetadata:\n  type: feedback\n---\n\nWe drifted recently.\n'


def attempt(product, tool, **arguments):
    answer = product.hook({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": arguments})
    assert product.hook_errors() == ""
    return answer


def denial(product, tool, **arguments):
    answer = attempt(product, tool, **arguments)
    assert answer.get("permissionDecision") in (None, "deny")
    return answer.get("permissionDecisionReason", "")


def write(product, path, content):
    return denial(product, "Write", file_path=str(path), content=content)


def test_a_bad_entry_is_denied_with_the_mend_and_a_good_one_is_indexed_once_written(product):
    path = product.memory / "user/feedback_moor.md"
    assert "[reminder] The entry has no reminder. Add a `reminder:` line" in write(product, path, AUTO_MEMORY)
    assert write(product, path, GOOD) == ""
    product.write(path, GOOD)
    product.hook({"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": {"file_path": str(path)}})
    assert "Moor twice." in product.context("UserPromptSubmit", prompt="Check the mooring")


def test_edits_and_patches_are_judged_on_the_resulting_content(product):
    path = product.remember("Moor twice.")
    product.remember("Never sail at night.")

    def patch(line):
        return f"*** Begin Patch\n*** Update File: {path}\n@@\n-reminder: Moor twice.\n+{line}\n*** End Patch\n"

    assert "[contradiction]" in denial(
        product, "Edit", file_path=str(path), old_string="r: Moor twice.", new_string="r: Sail at night."
    )
    assert "[reminder]" in denial(product, "apply_patch", command=patch("reminder: Moor. Twice."))
    assert denial(product, "apply_patch", command=patch("reminder: Moor thrice.")) == ""
    added = f"*** Begin Patch\n*** Add File: {path.with_name('feedback_new.md')}\n+No fields.\n*** End Patch\n"
    assert "[keywords]" in denial(product, "Bash", command=f"apply_patch <<'X'\n{added}X")


def test_index_files_and_other_folders_are_exempt(product):
    product.configure('[gate]\nmode = "strict"')
    for path in (
        product.memory / "user/MEMORY.md",
        product.memory / "user/OLD-MEMORY.md",
        product.root / "feedback_a.md",
    ):
        assert write(product, path, "We drifted recently.") == ""


def test_the_clients_auto_memory_gets_advice_but_no_secret_passes(product):
    folder = product.write("notes/MEMORY.md", "").parent
    product.ok("adopt", folder)
    answer = attempt(product, "Write", file_path=str(folder / "moor.md"), content=AUTO_MEMORY)
    assert "permissionDecision" not in answer
    assert all(rule in answer["additionalContext"] for rule in ("[reminder]", "[keywords]", "[date]"))
    assert "[secret]" in write(product, folder / "moor.md", f"{AUTO_MEMORY}API_TOKEN={noise(20)}\n")


def test_strict_mode(product):
    product.configure('[gate]\nmode = "strict"')
    path = product.write("notes/MEMORY.md", "").with_name("moor.md")
    product.ok("adopt", path.parent)
    assert "consolidator grant" in write(product, path, GOOD)
    product.ok("grant", path)
    assert "consolidator grant" in write(product, path.with_name("other.md"), GOOD)
    assert "[reminder]" in write(product, path, AUTO_MEMORY)
    assert "partial edits" in denial(product, "Edit", file_path=str(path), old_string="a", new_string="b")
    assert write(product, path, GOOD) == ""
    assert "consolidator grant" in write(product, path, GOOD)

    product.ok("grant", path)
    (grant,) = product.home.glob("hooks/grants/*")
    os.utime(grant, (0, grant.stat().st_mtime - 3601))
    assert "consolidator grant" in write(product, path, GOOD)
    assert product.refusals("grant", product.root / "a.md") == ["path"]


def test_the_grant_command_in_a_denial_runs_without_the_users_environment(product):
    product.configure('[gate]\nmode = "strict"')
    path = product.write("my notes/MEMORY.md", "").with_name("moor.md")
    product.ok("adopt", path.parent)
    command = write(product, path, GOOD).split("`")[1]
    subprocess.run(command, shell=True, env={"HOME": str(product.root), "PATH": os.defpath}, check=True)
    assert write(product, path, GOOD) == ""


@pytest.mark.parametrize("setting", ['[gate]\nmode = "lax"', "[gate]\nmode = true"])
def test_a_bad_mode_is_named(product, setting):
    product.configure(setting)
    assert '`gate.mode` must be "default" or "strict"' in product.call("status").stderr


def test_loose_patches_shell_patches_and_a_broken_config_do_not_slip_past(product):
    path = product.remember("Moor twice.")
    loose = f"*** Begin Patch\n*** Update File: {path}\n@@\n-reminder: Moor twice. \n+reminder: Moor. Twice.\n"
    assert "[reminder]" in denial(product, "apply_patch", command=loose)
    added = "<<'X'\n*** Begin Patch\n*** Add File: feedback_x.md\n+No fields.\n*** End Patch\nX"
    assert "[reminder]" in denial(product, "Bash", command=f"cd {path.parent} && apply_patch {added}")
    assert denial(product, "Bash", command=f"cd {path.parent} && cat > /dev/null {added}") == ""
    product.configure('[gate]\nmode = "strict"')
    moved = f"*** Begin Patch\n*** Update File: {path}\n*** Move to: {product.root}/x.txt\n"
    assert "[strict]" in denial(product, "apply_patch", command=moved)
    product.configure("typo = 1")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(path), "content": AUTO_MEMORY}}
    assert product.hook({"hook_event_name": "PreToolUse", **call})["permissionDecision"] == "deny"
