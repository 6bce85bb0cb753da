"""Sets each real client up to talk to the scripted model, and drives it headless or through its terminal."""

import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

HOME = Path.home()
PROJECT = HOME / "shop"
OUT = HOME / "out"
DUMMY_KEY = "dummy-key-for-the-mock"


def write(path, content):
    path = HOME / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


class Claude:
    title = "Claude Code"
    terminal = ("claude", "--permission-mode", "default", "--allowedTools", "mcp__consolidator")

    @staticmethod
    def set_up(url):
        settings = {"hasCompletedOnboarding": True, "theme": "dark"}
        settings["customApiKeyResponses"] = {"approved": [DUMMY_KEY[-20:]], "rejected": []}
        write(".claude.json", {**settings, "projects": {str(PROJECT): {"hasTrustDialogAccepted": True}}})
        quiet = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": DUMMY_KEY, **dict.fromkeys(quiet, "1")}

    @staticmethod
    def headless(prompt):
        return [
            "claude",
            "-p",
            prompt,
            "--permission-mode",
            "default",
            "--allowedTools",
            "Write,Bash,mcp__consolidator",
        ]

    @staticmethod
    def to_call(step):
        if "shell" in step:
            return {"name": "Bash", "input": {"command": step["shell"]}}
        if "write" in step:
            return {"name": "Write", "input": {"file_path": step["write"], "content": step["content"]}}
        if "mcp" in step:
            return {"name": f"mcp__consolidator__{step['mcp']}", "input": step["arguments"]}
        return None


class Codex:
    title = "Codex"
    terminal = ("codex",)

    @staticmethod
    def set_up(url):
        write(
            ".codex/config.toml",
            f"""model_provider = "mock"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"  # sandbox.sh is the sandbox
[analytics]
enabled = false
[features]
apps = false
plugins = false
daemon_auto_start = false
daemon_updates = false
[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
[projects."{PROJECT}"]
trust_level = "trusted"
""",
        )
        return {"MOCK_API_KEY": DUMMY_KEY}

    @staticmethod
    def headless(prompt):
        return ["codex", "exec", prompt]

    @staticmethod
    def to_call(step):
        if "shell" in step:
            call = f"exec_command({json.dumps({'cmd': step['shell'], 'login': False})})"
        elif "write" in step:
            lines = "".join(f"+{line}\n" for line in step["content"].splitlines())
            patch = f"*** Begin Patch\n*** Add File: {step['write']}\n{lines}*** End Patch\n"
            call = f"apply_patch({json.dumps(patch)})"
        elif "mcp" in step:
            call = f"mcp__consolidator__{step['mcp']}({json.dumps(step['arguments'])})"
        else:
            return None
        return {"name": "exec", "input": f"text(await tools.{call});"}


class Gemini:
    title = "Gemini CLI"
    terminal = ("gemini",)

    @staticmethod
    def set_up(url):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-pro"},
        }
        write(".gemini/settings.json", f"// The scripted model.\n{json.dumps(settings, indent=2)}\n")
        write(".gemini/trustedFolders.json", {str(PROJECT): "TRUST_FOLDER"})
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": DUMMY_KEY}

    @staticmethod
    def headless(prompt):
        # It refuses a path outside its workspace before any hook sees it.
        return ["gemini", "--yolo", "--include-directories", HOME / ".consolidator/memory", "-p", prompt]

    @staticmethod
    def to_call(step):
        if "shell" in step:
            return {"name": "run_shell_command", "input": {"command": step["shell"]}}
        if "write" in step:
            return {"name": "write_file", "input": {"file_path": step["write"], "content": step["content"]}}
        if "mcp" in step:
            return {"name": f"mcp_consolidator_{step['mcp']}", "input": step["arguments"]}
        return None


class OpenCode:
    title = "OpenCode"
    terminal = ("opencode",)

    @staticmethod
    def set_up(url):
        provider = {"options": {"baseURL": f"{url}/v1", "apiKey": DUMMY_KEY}, "models": {"mock": {"name": "mock"}}}
        settings = {"autoupdate": False, "share": "disabled", "permission": "allow"}
        settings |= {"model": "anthropic/mock", "small_model": "anthropic/mock", "provider": {"anthropic": provider}}
        write(".config/opencode/opencode.jsonc", f"// The scripted model.\n{json.dumps(settings, indent=2)}\n")
        quiet = ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {"npm_config_offline": "true", **{f"OPENCODE_DISABLE_{name}": "1" for name in quiet}}

    @staticmethod
    def headless(prompt):
        return ["opencode", "run", prompt]

    @staticmethod
    def to_call(step):
        if "shell" in step:
            return {"name": "bash", "input": {"command": step["shell"], "description": "Run a command"}}
        if "write" in step:
            return {"name": "write", "input": {"filePath": step["write"], "content": step["content"]}}
        if "mcp" in step:
            return {"name": f"consolidator_{step['mcp']}", "input": step["arguments"]}
        return None


class Pi:
    title = "Pi"
    terminal = ("pi",)

    @staticmethod
    def set_up(url):
        provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": DUMMY_KEY, "models": [{"id": "mock"}]}
        write(".pi/agent/models.json", {"providers": {"mock": provider}})
        settings = {"defaultProvider": "mock", "defaultModel": "mock", "defaultProjectTrust": "always"}
        settings |= {"compaction": {"keepRecentTokens": 1}, "branchSummary": {"skipPrompt": True}}
        write(".pi/agent/settings.json", settings)
        return {"PI_OFFLINE": "1"}

    @staticmethod
    def headless(prompt):
        return ["pi", "-p", prompt]

    @staticmethod
    def to_call(step):
        if "shell" in step:
            return {"name": "bash", "input": {"command": step["shell"]}}
        if "write" in step:
            return {"name": "write", "input": {"path": step["write"], "content": step["content"]}}
        if "mcp" in step:
            return {"name": f"mcp__consolidator__{step['mcp']}", "input": step["arguments"]}
        return step.get("call")


class Omp:
    title = "OMP"
    terminal = ("omp",)

    @staticmethod
    def set_up(url):
        provider = {"baseUrl": url, "api": "anthropic-messages", "apiKey": DUMMY_KEY, "models": [{"id": "mock"}]}
        write(".omp/agent/models.yml", {"providers": {"mock": provider}})
        settings = {"modelRoles": {"default": "mock/mock"}, "compaction": {"keepRecentTokens": 1}}
        settings |= {"startup": {"setupWizard": False, "checkUpdate": False}, "async": {"enabled": False}}
        # It would also load the other clients' instructions and servers, which would hide a fault in its own.
        settings["disabledProviders"] = ["claude", "codex", "gemini", "opencode", "ollama", "llama.cpp", "lm-studio"]
        write(".omp/agent/config.yml", settings)
        return {"PI_NO_TITLE": "1", "AWS_EC2_METADATA_DISABLED": "true"}

    @staticmethod
    def headless(prompt):
        return ["omp", "-p", prompt]

    @staticmethod
    def to_call(step):
        if "mcp" in step:
            step = {"write": f"xd://mcp__consolidator_{step['mcp']}", "content": json.dumps(step["arguments"])}
        return Pi.to_call(step)


def drive_terminal(command, actions, environment):
    """Each action may `type` a line or press `keys`, then `wait_for` a text on the screen and `sleep`."""

    # A server of its own: the last one may still be shutting down.
    environment = {**environment, "TMUX_TMPDIR": tempfile.mkdtemp()}

    def tmux(*arguments):
        return subprocess.run(["tmux", "-u", *arguments], env=environment, cwd=PROJECT, capture_output=True, text=True)

    def appears(text, seconds):
        deadline = time.time() + seconds
        while text not in tmux("capture-pane", "-p").stdout:
            if time.time() > deadline:
                return False
            time.sleep(0.2)
        return True

    tmux("new-session", "-d", "-x", "160", "-y", "60", shlex.join(command) + "; echo CLIENT-EXITED; sleep 600")
    for action in actions:
        if "type" in action:
            tmux("send-keys", "-l", action["type"])
            appears(action["type"][-12:], 10)  # a busy client would take an early Enter for a part of a paste
            time.sleep(0.7)
            tmux("send-keys", "Enter")
        tmux("send-keys", *action.get("keys", []))
        if not appears(action.get("wait_for", ""), 90):
            raise SystemExit(f"never saw {action['wait_for']!r} on:\n{tmux('capture-pane', '-p').stdout.rstrip()}")
        time.sleep(action.get("sleep", 1))
    tmux("kill-server")
