"""Writes the marketplaces, the plugin and the Gemini extension from the tables that `install` uses: `make plugins`."""

import json
from pathlib import Path

from consolidator import __version__
from consolidator.clients import find_client
from consolidator.install.routing import skill_texts

ROOT = Path(__file__).resolve().parent.parent
PLUGIN = "plugins/consolidator"
DESCRIPTION = "A local memory for coding agents. Needs the consolidator program on the PATH."
IDENTITY = {"name": "consolidator", "version": __version__, "description": DESCRIPTION}
AUTHOR = {"name": "consolidator"}
CREDITS = {"author": AUTHOR, "license": "MIT"}


def hooks(client_name, plugin_folder):
    """No line can fail, and each reads its input to the end, since a client may take a broken pipe for a failure."""
    client = find_client(client_name)
    first_prompt_event = next(event for event, kind in client.kinds.items() if kind == "prompt")
    table = {}
    for event in client.kinds:
        line = f"consolidator-plugin hook {client.name} {event} 2>/dev/null"
        if event == first_prompt_event:
            line += f' || sh "{plugin_folder}/say-missing.sh" {client.name} 2>/dev/null'
        table[event] = [client.hook_entry(event, f"{line} || cat >/dev/null")]
    return {"hooks": table}


def servers(client_name, **settings):
    entry = find_client(client_name).mcp_entry(["consolidator-plugin", "mcp", client_name])
    return {"mcpServers": {"consolidator": entry | settings}}


def claude_code_files():
    plugins = [{"name": "consolidator", "description": DESCRIPTION, "source": f"./{PLUGIN}"}]
    return {
        ".claude-plugin/marketplace.json": {
            "name": "consolidator",
            "description": DESCRIPTION,
            "owner": AUTHOR,
            "plugins": plugins,
        },
        f"{PLUGIN}/.claude-plugin/plugin.json": {
            **IDENTITY,
            **CREDITS,
            "hooks": "./hooks/claude-code.json",
            **servers("claude-code"),
        },
        f"{PLUGIN}/hooks/claude-code.json": hooks("claude-code", "${CLAUDE_PLUGIN_ROOT}"),
    }


def codex_files():
    """Codex reads Claude Code's marketplace, and prefers its own manifest of the plugin."""
    return {
        f"{PLUGIN}/.codex-plugin/plugin.json": {
            **IDENTITY,
            **CREDITS,
            "skills": "./skills/",
            "hooks": "./hooks/codex.json",
            "mcpServers": "./codex-mcp.json",
        },
        f"{PLUGIN}/hooks/codex.json": hooks("codex", "${PLUGIN_ROOT}"),
        # It gives a server only the variables that are named.
        f"{PLUGIN}/codex-mcp.json": servers("codex", env_vars=["CONSOLIDATOR_HOME", "CODEX_HOME"]),
    }


def gemini_files():
    """Gemini CLI looks for an extension, its hooks and its skills only at the top of a repository."""
    return {
        "gemini-extension.json": {**IDENTITY, **servers("gemini-cli")},
        "hooks/hooks.json": hooks("gemini-cli", f"${{extensionPath}}/{PLUGIN}"),
    }


def generated_files():
    tables = claude_code_files() | codex_files() | gemini_files()
    files = {path: json.dumps(table, indent=2) + "\n" for path, table in tables.items()}
    for name, text in skill_texts("consolidator", "~/.consolidator/memory").items():
        files[f"{PLUGIN}/skills/{name}/SKILL.md"] = files[f"skills/{name}/SKILL.md"] = text
    return files


if __name__ == "__main__":
    for path, text in generated_files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, "utf-8", newline="\n")
