"""What the server tells a client about each tool."""

from tests.mcp_client import connected


def test_a_tool_that_rewords_or_removes_is_marked_destructive(product):
    with connected(product) as agent:
        hints = {tool.name.removeprefix("memory_"): tool.annotations.destructive_hint for tool in agent.tools()}
    assert all(hints[name] for name in ("review", "merge", "withdraw"))
    assert [hints[name] for name in ("search", "remember", "decide")] == [False] * 3
