"""Reads Gemini CLI's chat files: a change log, or in older versions one JSON document.

The log takes messages back in two ways. `$rewindTo` is the user's rewind. `removeIds` is passed over, because a resume
can remove a prompt with it by mistake.
"""

import re
from collections.abc import Iterable, Iterator

from consolidator.clients.base import call_twin
from consolidator.clients.gemini_cli import payloads
from consolidator.clients.gemini_cli.folder import project_folder
from consolidator.clients.lines import Record
from consolidator.clients.reader import Reader, items, mapping, string
from consolidator.clients.rewinds import Turns
from consolidator.clients.typed_text import typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import PROMPT_LIMIT, clean, redact_field
from consolidator.privacy.tool_calls import text_of
from consolidator.text.prose import digest

_NOTICES = ("info", "error", "warning")


class GeminiReader(Reader):
    """Reads one chat file."""

    name = "gemini-cli"
    noun = "session"

    @staticmethod
    def recognizes(record: Record) -> bool:
        return ("sessionId" in record and "projectHash" in record) or record.get("type") == "gemini"

    def split(self, record: Record) -> Iterable[Record]:
        return [record, *items(record.get("messages"))]

    def read(self, record: Record) -> Iterator[Observation]:
        state, kind = self.state, string(record.get("type"))
        if "projectHash" in record:
            self._begin(record)
        elif "$set" in record:
            if (summary := string(mapping(record["$set"]).get("summary"))) and not state.get("delegated"):
                yield self.event("context", (state["session"], "title"), summary, "title")
        elif kind in ("user", "gemini", *_NOTICES):
            self.note_time(record.get("timestamp"))
            self.upsert_session(state["session"], self.name, state.get("cwd", ""))
            yield from self._message(kind, record)
        elif "$rewindTo" in record:
            place = redact_field(string(record["$rewindTo"]))
            yield from self.rewind_event((state["session"], place), Turns(state).rewind_to(place))
        elif "$patch" not in record:
            self.note_unknown_type(kind)

    def _begin(self, header: Record) -> None:
        state = self.state
        self.note_time(header.get("startTime"))
        state["delegated"] = header.get("kind") == "subagent"
        # Only its folder says whose subagent it is.
        folder = self.path.parent
        is_nested = folder.parent.name == "chats" or re.fullmatch(r"[0-9a-f-]{36}", folder.name)
        state["chat"] = redact_field(string(header.get("sessionId"))) or state["session"]
        state["session"] = redact_field(folder.name) if state["delegated"] and is_nested else state["chat"]
        state["cwd"] = redact_field(project_folder(self.path, string(header.get("projectHash"))))
        self.upsert_session(state["session"], self.name, state["cwd"])

    def _message(self, kind: str, message: Record) -> Iterator[Observation]:
        given = message.get("content")
        if not isinstance(given, str | list | dict) and not message.get("toolCalls"):
            raise BadRecordError("`content` is missing, or neither text nor a list")
        identity = (self.state.get("chat") or self.state["session"], message.get("id"), message.get("timestamp"))
        if not self.state.get("delegated"):
            if kind == "user":
                for prompt in self._prompt(identity, _text(given, ""), _text(message.get("displayContent"), "")):
                    turns = Turns(self.state)
                    turns.begin(redact_field(string(message.get("id"))))
                    turns.add_prompt(prompt.key)
                    yield prompt
            elif kind == "gemini":
                yield from self._reply(identity, _text(given, "\n"))
            elif given == "Request cancelled.":
                yield self.event("interrupt", identity)
        for index, call in enumerate(items(message.get("toolCalls"))):
            yield self._tool((identity, call.get("id") or index), call)

    def _prompt(self, identity: object, sent: str, displayed: str) -> Iterator[Observation]:
        """A custom command is `displayed` as it was typed, and `sent` to the model, and to hooks, expanded."""
        as_sent = typed_text(payloads.prompt_of(sent))
        if not as_sent:
            return
        self.state["ending"] = ""
        origin = "headless" if payloads.is_headless_prompt(displayed or sent) else "typed"
        prompt = self.event("prompt", identity, typed_text(displayed) if displayed else as_sent, origin)
        prompt.twin = digest(clean(as_sent, PROMPT_LIMIT).split())
        if not prompt.text:
            prompt.text = redact_field(displayed.strip())  # a command with no arguments
        if prompt.text:
            yield prompt

    def _reply(self, identity: object, text: str) -> Iterator[Observation]:
        state, reply = self.state, self.event("reply", identity, text)
        message, key, before = state.get("reply", ("", "", ""))
        if not reply.text or reply.key == key:  # a message is logged again for each change to its calls
            return
        if message == digest(identity):
            reply.replaces = key
        else:
            before = state.get("ending", "")
        state["reply"], state["ending"] = (digest(identity), reply.key, before), payloads.ending_of(text, before)
        reply.twin = payloads.reply_twin(state["ending"])
        yield reply

    def _tool(self, identity: object, call: Record) -> Observation:
        observation = self.event("tool", identity, origin="subagent" if self.state.get("delegated") else "")
        self.note_time(call.get("timestamp"))
        name, given = payloads.call_of(redact_field(string(call.get("name"))), call.get("args"))
        responses = [
            mapping(mapping(part.get("functionResponse")).get("response")) for part in items(call.get("result"))
        ]
        output, exit_code = payloads.result_of(name, responses)
        status = call.get("status")
        arguments, output = self.privacy.call(name, given, "" if status == "cancelled" else output, observation.cwd)
        tool = observation.tool = ToolCall(name, arguments, output, exit_code, id=redact_field(string(call.get("id"))))
        if status == "cancelled":
            tool.status, tool.exit_code = "rejected", None
        elif status in ("success", "error"):
            tool.status = "error" if exit_code or status == "error" else "done"
        else:
            tool.status = "unfinished"
        # A subagent's file that was moved out of its parent's folder gives way to one that is still there.
        observation.copied = bool(self.state.get("delegated")) and self.state["session"] == self.state["chat"]
        observation.time, observation.twin = self.state["time"], call_twin(name, given)
        return observation


def _text(parts: object, gap: str) -> str:
    """A message's text, without the model's thoughts and the parts that a hook added."""
    if not isinstance(parts, list):
        return text_of(parts)
    texts = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif not part.get("thought"):
            texts.append(string(part.get("text")))
    return gap.join(text for text in texts if text and not _is_hook_context(text))


def _is_hook_context(text: str) -> bool:
    return text.startswith("<hook_context>") and text.partition("</hook_context>")[1:] == ("</hook_context>", "")
