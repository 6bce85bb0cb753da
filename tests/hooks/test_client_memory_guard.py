"""The client's user memory folder is guarded, though it is not adopted."""

import pytest

from tests.fake_secrets import noise
from tests.hooks.test_guard import AUTO_MEMORY, GOOD, attempt, denial, write


@pytest.fixture(params=["usual", "moved", "linked"])
def folder(request, product):
    if request.param == "moved":
        product.env["CLAUDE_CONFIG_DIR"] = "~/settings"
        return product.root / "settings/memory"
    if request.param == "linked":
        (product.root / "dotfiles").mkdir()
        (product.root / ".claude").symlink_to(product.root / "dotfiles")
    return product.root / ".claude/memory"


def test_a_secret_is_refused_and_the_rest_gets_advice_before_the_folder_exists(product, folder):
    assert "[secret]" in write(product, folder / "moor.md", f"{GOOD}API_TOKEN={noise(20)}\n")
    answer = attempt(product, "Write", file_path=str(folder / "moor.md"), content=AUTO_MEMORY)
    assert "permissionDecision" not in answer and "[reminder]" in answer["additionalContext"]
    assert not folder.exists()


def test_edits_and_patches_are_judged_beside_the_folders_other_entries(product):
    path = product.write(".claude/memory/moor.md", GOOD)
    product.write(".claude/memory/night.md", GOOD.replace("Moor twice.", "Never sail at night."))
    assert "[contradiction]" in denial(
        product, "Edit", file_path=str(path), old_string="Moor twice.", new_string="Sail at night."
    )
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n keywords: mooring\n+API_TOKEN={noise(20)}\n*** End Patch\n"
    assert "[secret]" in denial(product, "apply_patch", command=patch)
    assert attempt(product, "Write", file_path=str(path), content=GOOD + "More.\n") == {}
    assert attempt(product, "Write", file_path=str(product.root / ".claude/memory-old/a.md"), content=AUTO_MEMORY) == {}
    assert product.notes() == []


def test_strict_mode_needs_a_grant_for_each_write(product, folder):
    product.configure('[gate]\nmode = "strict"')
    path = folder / "moor.md"
    assert "[strict]" in write(product, path, GOOD)
    product.ok("grant", path)
    assert "[reminder]" in write(product, path, AUTO_MEMORY)
    assert write(product, path, GOOD) == ""
    assert "[strict]" in write(product, path, GOOD)
