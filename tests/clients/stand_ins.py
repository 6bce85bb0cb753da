"""A stand-in for each client. It calls what `install` wired, in that client's own payloads.

`heard` is what would have reached the model: only answers to the events on which the real client passes them on.
"""

import itertools
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.builders import jsonl


class StandIn:
    """Subclasses give `begin`, `say`, `reply`, `end`, and `before` and `after` for a call."""

    def __init__(self, product, session="live"):
        self.product, self.session, self.cwd = product, session, product.root / "shop"
        self.cwd.mkdir(exist_ok=True)
        self.heard, self._numbers = "", itertools.count(1)
        self.wiring = product.root / self.wired_in
        if not self.wiring.exists():
            product.ok("install", self.name)

    def close(self):
        pass

    def hears(self):
        heard, self.heard = self.heard, ""
        return heard

    def use(self, kind, *values, output="", status=0):
        """Returns the reason if the call is denied."""
        tool, *fields = self.tools[kind]
        arguments, call = dict(zip(fields, map(str, values), strict=True)), f"call-{next(self._numbers)}"
        if denial := self.before(tool, arguments, call):
            return denial
        if kind == "write":
            self.product.write(values[0], values[1])
        self.after(tool, arguments, call, output, status)
        return ""


class CommandHooks(StandIn):
    table = "hooks"
    variables = {}

    def common(self, event):
        return {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd)}

    def fire(self, event, tool="", **fields):
        answer = {}
        for entry in json.loads(self.wiring.read_text())[self.table].get(event, []):
            if entry.get("matcher", "*") == "*" or re.fullmatch(entry["matcher"], tool):
                for handler in entry.get("hooks", [entry]):
                    payload, bare = json.dumps(self.common(event) | fields), {"HOME": str(self.product.root)}
                    bare |= self.variables | handler.get("env", {})
                    done = subprocess.run(
                        handler["command"], shell=True, input=payload, text=True, env=bare, capture_output=True
                    )
                    assert (done.returncode, done.stderr) == (0, "")
                    answer = json.loads(done.stdout or "{}")
        self.heard += self.context_in(answer) if event in self.injects_on else ""
        return answer

    def context_in(self, answer):
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


class ClaudeCode(CommandHooks):
    name, wired_in = "claude-code", ".claude/settings.json"
    injects_on = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
    tools = {
        "shell": ("Bash", "command"),
        "read": ("Read", "file_path"),
        "write": ("Write", "file_path", "content"),
        "edit": ("Edit", "file_path", "old_string", "new_string"),
        "recall": ("mcp__consolidator__memory_search", "query"),
    }

    def begin(self):
        self.fire("SessionStart", source="startup")

    def say(self, text):
        self.turn = f"turn-{next(self._numbers)}"
        self.fire("UserPromptSubmit", prompt=text, prompt_id=self.turn, turn_id=self.turn)

    def before(self, tool, arguments, call):
        answer = self.fire("PreToolUse", tool, tool_name=tool, tool_input=arguments, tool_use_id=call)
        verdict = answer.get("hookSpecificOutput", {})
        return verdict["permissionDecisionReason"] if verdict.get("permissionDecision") == "deny" else ""

    def after(self, tool, arguments, call, output, status):
        fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": call}
        if status:
            self.fire("PostToolUseFailure", tool, **fields, error=f"Exit code {status}\n{output}")
        else:
            self.fire("PostToolUse", tool, **fields, tool_response={"stdout": output})

    def reply(self, text):
        self.fire("Stop", last_assistant_message=text, prompt_id=self.turn, turn_id=self.turn)

    def end(self):
        self.fire("SessionEnd")


class Codex(ClaudeCode):
    name, wired_in = "codex", ".codex/hooks.json"

    @staticmethod
    def _translated(tool, arguments):
        def signed(sign, field):
            return "".join(f"{sign}{line}\n" for line in arguments[field].splitlines())

        if tool == "Write":
            body = f"*** Add File: {arguments['file_path']}\n{signed('+', 'content')}"
        elif tool == "Edit":
            body = f"*** Update File: {arguments['file_path']}\n@@\n{signed('-', 'old_string')}"
            body += signed("+", "new_string")
        else:
            return ("Bash", {"command": f"cat {arguments['file_path']}"}) if tool == "Read" else (tool, arguments)
        return "apply_patch", {"command": f"*** Begin Patch\n{body}*** End Patch\n"}

    def before(self, tool, arguments, call):
        return super().before(*self._translated(tool, arguments), call)

    def after(self, tool, arguments, call, output, status):
        tool, arguments = self._translated(tool, arguments)
        self.fire("PostToolUse", tool, tool_name=tool, tool_input=arguments, tool_use_id=call, tool_response=output)


class GeminiCli(CommandHooks):
    name, wired_in = "gemini-cli", ".gemini/settings.json"
    injects_on = ("BeforeAgent", "AfterTool")
    tools = {
        "shell": ("run_shell_command", "command"),
        "read": ("read_file", "file_path"),
        "write": ("write_file", "file_path", "content"),
        "edit": ("replace", "file_path", "old_string", "new_string"),
        "recall": ("mcp_consolidator_memory_search", "query"),
    }

    def begin(self, source="startup"):
        assert self.fire("SessionStart", source=source) == {}  # text here makes a resume lose the first prompt

    def say(self, text):
        self.fire("BeforeAgent", prompt=text)

    def before(self, tool, arguments, call):
        answer = self.fire("BeforeTool", tool, tool_name=tool, tool_input=arguments)
        return answer["reason"] if answer.get("decision") == "deny" else ""

    def after(self, tool, arguments, call, output, status):
        if tool == "run_shell_command":
            output = f"Output: {output or '(empty)'}\n" + f"Exit Code: {status}\n" * bool(status)
            output = f"<untrusted_context>\n{output}Process Group PGID: 60\n</untrusted_context>"
        self.fire("AfterTool", tool, tool_name=tool, tool_input=arguments, tool_response={"llmContent": output})

    def reply(self, text):
        self.fire("AfterAgent", prompt_response=text)

    def end(self):
        for _ in range(3):
            self.fire("SessionEnd")


class Cursor(CommandHooks):
    name, wired_in = "cursor", ".cursor/hooks.json"
    injects_on = ("sessionStart", "postToolUse")
    tools = ClaudeCode.tools | {"shell": ("Shell", "command"), "recall": ("MCP:memory_search", "query")}
    turn = ""

    def common(self, event):
        place = {"conversation_id": self.session, "workspace_roots": [str(self.cwd)], "cwd": ""}
        return {"hook_event_name": event, "generation_id": self.turn, "transcript_path": None, **place}

    def fire(self, event, tool="", **fields):
        for name in (event, event[0].upper() + event[1:]):  # it runs Claude Code's hooks too
            assert self.product.hook(self.common(name) | fields | {"session_id": self.session}) == {}
        return super().fire(event, tool, **fields)

    def context_in(self, answer):
        return answer.get("additional_context", "")

    def begin(self):
        self.fire("sessionStart")

    def say(self, text):
        self.turn = f"turn-{next(self._numbers)}"
        self.fire("beforeSubmitPrompt", prompt=text)

    def before(self, tool, arguments, call):
        answer = self.fire("preToolUse", tool, tool_name=tool, tool_input=arguments, tool_use_id=call)
        assert answer.get("permission") != "allow"  # that would approve the call in the user's place
        return answer["agent_message"] if answer.get("permission") == "deny" else ""

    def after(self, tool, arguments, call, output, status):
        result = json.dumps({"exitCode": status, "stdout": output})
        self.fire("postToolUse", tool, tool_name=tool, tool_input=arguments, tool_use_id=call, tool_output=result)

    def reply(self, text):
        self.fire("afterAgentResponse", text=text)
        self.fire("stop", status="completed")

    def end(self):
        self.fire("sessionEnd")


class CopilotCli(CommandHooks):
    """Its transcript lies where `run` does not look, so that only the hooks are tested."""

    name, wired_in = "copilot-cli", ".copilot/settings.json"
    injects_on = ("sessionStart", "subagentStart", "userPromptSubmitted", "preToolUse", "postToolUse")
    variables = {"COPILOT_LOADER_PID": "35"}
    tools = {
        "shell": ("bash", "command"),
        "read": ("view", "path"),
        "write": ("create", "path", "file_text"),
        "edit": ("edit", "path", "old_str", "new_str"),
        "recall": ("consolidator-memory_search", "query"),
    }

    def common(self, event):
        return {"sessionId": self.session, "timestamp": 1772355600000, "cwd": str(self.cwd)}

    def context_in(self, answer):
        return answer.get("additionalContext", "")

    def begin(self):
        self.fire("sessionStart", source="new")

    def say(self, text):
        self.fire("userPromptSubmitted", prompt=text)

    def before(self, tool, arguments, call):
        answer = self.fire("preToolUse", tool, toolName=tool, toolArgs=arguments)
        return answer["permissionDecisionReason"] if answer.get("permissionDecision") == "deny" else ""

    def after(self, tool, arguments, call, output, status):
        output += f"\n<shellId: 0 completed with exit code {status}>" * (tool == "bash")
        result = {"resultType": "success", "textResultForLlm": output}
        self.fire("postToolUse", tool, toolName=tool, toolArgs=arguments, toolResult=result)

    def reply(self, text):
        events = [{"type": "assistant.message", "data": {"content": text}}, {"type": "assistant.turn_end", "data": {}}]
        transcript = self.product.write(f"elsewhere/{self.session}/events.jsonl", jsonl(events))
        return self.fire("agentStop", transcriptPath=str(transcript), stopReason="end_turn", stop_hook_active=False)

    def end(self):
        self.fire("sessionEnd", reason="user_exit")


class Antigravity(CommandHooks):
    name, wired_in, table = "antigravity", ".gemini/config/hooks.json", "consolidator"
    injects_on = ("PreInvocation",)
    tools = {
        "shell": ("run_command", "CommandLine"),
        "read": ("view_file", "AbsolutePath"),
        "write": ("write_to_file", "TargetFile", "CodeContent"),
        "edit": ("replace_file_content", "TargetFile", "TargetContent", "ReplacementContent"),
        "recall": ("mcp_consolidator_memory_search", "query"),
    }

    def __init__(self, product, session="live"):
        super().__init__(product, session)
        self.steps, self.invocations = [], 0
        self.artifacts = product.root / ".gemini/antigravity-cli/brain" / session
        self.transcript = self.artifacts / ".system_generated/logs/transcript.jsonl"

    def common(self, event):
        files = {"transcriptPath": str(self.transcript), "artifactDirectoryPath": str(self.artifacts)}
        return {"conversationId": self.session, "workspacePaths": [str(self.cwd)], **files}

    def context_in(self, answer):
        return "".join(step["systemMessage"]["systemMessage"] for step in answer.get("injectSteps", []))

    def log(self, kind, content):
        self.steps.append({"step_index": len(self.steps), "type": kind, "status": "DONE", "content": content})
        self.product.write(self.transcript, jsonl(self.steps))

    def invoke(self):
        self.fire("PreInvocation", invocationNum=self.invocations, initialNumSteps=len(self.steps))
        self.invocations += 1

    def begin(self):
        pass

    end = begin

    def say(self, text):
        self.log(
            "USER_INPUT", f"<USER_REQUEST>\n{text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>9:00</ADDITIONAL_METADATA>"
        )
        self.invocations = 0
        self.invoke()

    def before(self, tool, arguments, call):
        answer = self.fire("PreToolUse", tool, toolCall={"name": tool, "args": arguments}, stepIdx=len(self.steps))
        return answer["reason"] if answer.get("decision") == "deny" else ""

    def after(self, tool, arguments, call, output, status):
        if tool == "run_command":
            verdict = f"failed with exit code: {status}" if status else "completed successfully."
            output = f"\n\t\t\t\tThe command {verdict}\n\t\t\t\tOutput:\n\t\t\t\t{output}\n"
        self.product.write(self.artifacts / f".system_generated/steps/{len(self.steps)}/output.txt", output)
        self.fire("PostToolUse", tool, toolCall={"name": tool, "args": arguments}, stepIdx=len(self.steps))
        self.log("GENERIC", output)
        self.invoke()

    def reply(self, text):
        self.log("PLANNER_RESPONSE", text)
        self.fire("Stop", terminationReason="NO_TOOL_CALL", fullyIdle=True)


class Plugin(StandIn):
    def __init__(self, product, session="live", stored=None):
        """`stored` has the earlier sessions that OpenCode can be asked about, by id."""
        if not shutil.which("node"):
            pytest.skip("the plugins need node")
        super().__init__(product, session)
        self._host = subprocess.Popen(
            [shutil.which("node"), Path(__file__).with_name("host.mjs"), self.wiring, self.cwd, json.dumps(stored)],
            env={"HOME": str(product.root)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def call(self, name, first, second=None):
        print(json.dumps([name, first, second]), file=self._host.stdin, flush=True)
        return json.loads(self._host.stdout.readline())

    def close(self):
        self._host.communicate(timeout=60)


class OpenCode(Plugin):
    name, wired_in = "opencode", ".config/opencode/plugins/consolidator.js"
    tools = {
        "shell": ("bash", "command"),
        "read": ("read", "filePath"),
        "write": ("write", "filePath", "content"),
        "edit": ("edit", "filePath", "oldString", "newString"),
        "recall": ("consolidator_memory_search", "query"),
    }
    system = ()

    def event(self, kind, **properties):
        assert self.call("event", {"event": {"type": kind, "properties": properties}}) == {"changed": None}

    def _request(self):
        system = self.call("experimental.chat.system.transform", {"sessionID": self.session}, {"system": []})
        assert set(self.system) <= set(system["changed"]["system"])
        self.heard += "".join(text for text in system["changed"]["system"] if text not in self.system)
        self.system = system["changed"]["system"]

    def begin(self):
        self.event("session.created", info={"id": self.session, "directory": str(self.cwd)})

    def say(self, text):
        parts = [{"type": "text", "text": text}, {"type": "text", "text": "an attached file", "synthetic": True}]
        message = {"message": {"id": f"msg_{next(self._numbers)}"}, "parts": parts}
        self.call("chat.message", {"sessionID": self.session}, message)
        self._request()

    def before(self, tool, arguments, call):
        where = {"tool": tool, "sessionID": self.session, "callID": call}
        return self.call("tool.execute.before", where, {"args": arguments}).get("thrown", "")

    def after(self, tool, arguments, call, output, status):
        where = {"tool": tool, "sessionID": self.session, "callID": call, "args": arguments}
        self.call("tool.execute.after", where, {"output": output, "metadata": {"exit": status}})
        self._request()

    def reply(self, text):
        part = {"type": "text", "id": f"prt_{next(self._numbers)}", "sessionID": self.session}
        self.event("message.part.updated", part=part | {"text": text[:3], "time": {"start": 1}})
        self.event("message.part.updated", part=part | {"text": text, "time": {"start": 1, "end": 2}})

    def end(self):
        self.call("dispose", {})


class Pi(Plugin):
    name, wired_in = "pi", ".pi/agent/extensions/consolidator.ts"
    tools = {
        "shell": ("bash", "command"),
        "read": ("read", "path"),
        "write": ("write", "path", "content"),
        "edit": ("edit", "path", "oldText", "newText"),
        "recall": ("mcp__consolidator__memory_search", "query"),
    }

    def fire(self, name, has_ui=True, **event):
        result = self.call(name, event, {"session": self.session, "cwd": str(self.cwd), "hasUI": has_ui})
        assert "thrown" not in result
        return result.get("returned", {})

    def begin(self):
        self.fire("session_start", reason="startup")

    def say(self, text):
        self.fire("input", text=text, source="interactive")
        self.heard += self.fire("before_agent_start", prompt=text).get("message", {}).get("content", "")

    def before(self, tool, arguments, call):
        answer = self.fire("tool_call", toolName=tool, toolCallId=call, input=arguments)
        return answer["reason"] if answer.get("block") else ""

    def after(self, tool, arguments, call, output, status):
        content = [{"type": "text", "text": output + f"\n\nCommand exited with code {status}" * bool(status)}]
        fields = {"toolName": tool, "toolCallId": call, "input": arguments, "content": content, "isError": bool(status)}
        own, *added = self.fire("tool_result", **fields).get("content", content)
        assert own == content[0]
        self.heard += "".join(block["text"] for block in added)

    def reply(self, text):
        self.fire("agent_end", messages=[{"role": "assistant", "content": [{"type": "text", "text": text}]}])

    def end(self):
        self.fire("session_shutdown")


class Omp(Pi):
    name, wired_in = "omp", ".omp/agent/extensions/consolidator.ts"


STAND_INS = {
    kind.name: kind for kind in (ClaudeCode, Codex, GeminiCli, OpenCode, Cursor, CopilotCli, Antigravity, Pi, Omp)
}
