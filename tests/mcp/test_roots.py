"""A server that was started in the home folder asks the client for its project."""

import pytest
from mcp.types import ErrorData, ListRootsResult, Root

from tests.mcp_client import connected


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_each_call_works_on_the_clients_present_root(product, mode):
    shop, blog = (product.write(f"{name}/README.md", "").parent for name in ("my 店", "blog"))
    product.remember("Moor the ferry at the north pier.", cwd=shop)
    opened = [product.root / "gone", shop]

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in opened])

    with connected(product, mode=mode, list_roots_callback=roots) as agent:
        assert all("roots" not in tool.input_schema["properties"] for tool in agent.tools())
        assert "north pier" in agent.ok("search", query="ferry")
        opened[:] = [blog]
        assert "north pier" not in agent.ok("search", query="ferry")
        agent.ok("remember", reminder="Date every post.", keywords="post, date")
    (proposal,) = [note for note in product.notes("feedback") if note["state"] == "proposed"]
    assert "blog" in proposal["project"]


def test_the_tools_work_when_the_client_fails_to_give_its_roots(product):
    async def roots(_):
        return ErrorData(code=-32601, message="Method not found")

    with connected(product, mode="legacy", list_roots_callback=roots) as agent:
        assert agent.ok("search", query="ferry") == "Nothing found."
