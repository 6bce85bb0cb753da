"""`consolidator-plugin`, which the plugins run: the hook or the MCP server, unless `install` has wired the same.

It is a program of its own, so that the hook which `install` writes pays nothing for this question.
"""

import os
import sys

from consolidator.files.startup import use_utf_8_names

HOOKS_FILES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json"),
    "codex": ("CODEX_HOME", "~/.codex", "hooks.json"),
    "gemini-cli": ("GEMINI_CLI_HOME", "~", ".gemini/settings.json"),
}
"""A variable, its default, and the file in that folder. The clients know this too, but only through slow imports."""


def main() -> None:
    use_utf_8_names()
    match sys.argv[1:]:
        case ["hook", client, event] if client in HOOKS_FILES:
            _hook(client, event)
        case ["mcp", client] if client in HOOKS_FILES:
            _serve(client)
        case _:
            sys.exit(f"usage: consolidator-plugin hook CLIENT EVENT | mcp CLIENT, for {', '.join(HOOKS_FILES)}")


def _hook(client: str, event: str) -> None:
    if _may_be_installed(client):
        from consolidator.install.overlap import installed_hook_runs

        if installed_hook_runs(client, event, os.environ):
            while sys.stdin.buffer.read(1 << 20):  # a client may take a broken pipe for a failure
                pass
            return
    from consolidator.hooks.main import main as run_hook

    sys.argv[1:] = [client]
    run_hook()


def _may_be_installed(client: str) -> bool:
    variable, default, name = HOOKS_FILES[client]
    try:
        with open(os.path.join(os.path.expanduser(os.environ.get(variable) or default), name), "rb") as file:
            settings = file.read()
    except OSError:
        return False
    return b"consolidator-hook" in settings or b"consolidator.hooks" in settings


def _serve(client: str) -> None:
    from consolidator.install.overlap import installed_server_runs

    if installed_server_runs(client, os.environ):
        from mcp.server import MCPServer

        MCPServer("consolidator", log_level="WARNING").run("stdio")  # with no tools; exiting would show as a failure
        return
    from consolidator.cli.main import main as run_command

    sys.argv[1:] = ["mcp"]
    run_command()
