"""Reads spool records, version 1. `spool_schema/record.schema.json` describes the same format."""

import re
from collections.abc import Iterator
from typing import Any

from consolidator.checkout import normalize_url
from consolidator.clients.lines import Record
from consolidator.clients.reader import Reader, string
from consolidator.clients.typed_text import typed_text
from consolidator.errors import BadRecordError
from consolidator.observations import Observation, ToolCall
from consolidator.privacy.clip import redact_field
from consolidator.privacy.tool_calls import text_of
from consolidator.text.prose import digest
from consolidator.text.times import parse_time

KINDS = ("prompt", "reply", "tool", "start", "end", "interrupt", "shown")
ORIGINS = ("typed", "queued", "rejection", "headless")
_TYPE_NAMES = {str: "a string", int: "an integer", dict: "an object", list: "an array"}


class SpoolReader(Reader):
    """Reads what hooks and other programs have spooled."""

    name = "spool"

    @staticmethod
    def recognizes(record: Record) -> bool:
        return sum(field in record for field in ("v", "session", "kind", "agent")) >= 3

    def read(self, record: Record) -> Iterator[Observation]:
        _validate(record)
        state, kind = self.state, record["kind"]
        state["session"], state["cwd"] = redact_field(record["session"]), redact_field(record["cwd"])
        state["time"] = parse_time(record["time"])
        self._track_session(record)
        text = record.get("text") or ""
        if kind == "prompt":
            observation = self.event(kind, "", typed_text(text), record.get("origin") or "typed")
        elif kind == "shown":
            observation = self.event(kind, "", "\n".join(map(str, record.get("notes") or [])))
        else:
            observation = self.event(kind, "", text if kind == "reply" else "")
        if kind == "tool":
            observation.tool = self._tool(record["tool"])
            observation.tool.id = redact_field(str(record.get("id") or ""))
            observation.origin = "subagent" if record.get("delegated") is True else ""
        elif kind in ("prompt", "reply") and not observation.text:
            return
        observation.key = self._key(record, observation)
        observation.spooled, observation.twin = True, redact_field(string(record.get("twin")))
        yield observation

    def _track_session(self, record: Record) -> None:
        project = record.get("project") or ""
        is_new = self.state["session"] not in self.sessions
        url = project if is_new else ""
        session = self.upsert_session(self.state["session"], redact_field(record["agent"]), self.state["cwd"], url)
        if is_new and project and not normalize_url(project):
            session.folder, session.on_disk = redact_field(project), True

    def _tool(self, tool: Record) -> ToolCall:
        name, given = redact_field(tool["name"]), tool.get("input") or {}
        arguments = {"command": given} if isinstance(given, str) else given
        arguments, output = self.privacy.call(name, arguments, text_of(tool.get("output")), self.state["cwd"])
        exit_code = tool.get("exit_code")
        if exit_code is None and (stated := re.match(r"Exit code:? (\d{1,3})\b", output)):
            exit_code = int(stated[1])
        return ToolCall(name, arguments, output, exit_code, "error" if exit_code else "done")

    def _key(self, record: Record, observation: Observation) -> str:
        tool = observation.tool
        content = digest(observation.session, observation.key, tool and (tool.name, tool.input))
        if record.get("id") not in (None, ""):
            return digest(content, record["id"])
        # With no id, the same event twice in one file and second is a real repeat; in another file it is a replay.
        content = digest(content, observation.time, tool and (tool.output, tool.exit_code))
        if self.state.get("second") != observation.time or len(self.state["seen"]) > 1000:
            self.state["second"], self.state["seen"] = observation.time, {}
        self.state["seen"][content] = repeat = self.state["seen"].get(content, 0) + 1
        return digest(content, repeat)


def _validate(record: Record) -> None:
    if _field(record, "v", int) != 1:
        raise BadRecordError(f"`v` is {record['v']}, and this release reads spool version 1")
    for name in ("session", "agent"):
        if not _field(record, name, str):
            raise BadRecordError(f"`{name}` is empty")
    _field(record, "cwd", str)
    if parse_time(_field(record, "time", str, int, float)) is None:
        raise BadRecordError("`time` is not a date and time such as 2026-03-01T09:00:00Z")
    kind = _field(record, "kind", str)
    if kind not in KINDS:
        raise BadRecordError(f"`kind` must be one of {', '.join(KINDS)}")
    _field(record, "text", str, required=kind in ("prompt", "reply"))
    _field(record, "id", str, int, required=False)
    _field(record, "project", str, required=False)
    _field(record, "notes", list, required=False)
    if _field(record, "origin", str, required=False) not in (None, *ORIGINS):
        raise BadRecordError(f"`origin` must be one of {', '.join(ORIGINS)}")
    if kind == "tool":
        tool = _field(record, "tool", dict)
        _field(tool, "name", str, within="tool.")
        _field(tool, "input", dict, str, required=False, within="tool.")
        _field(tool, "exit_code", int, required=False, within="tool.")


def _field(record: Record, name: str, *types: type, required: bool = True, within: str = "") -> Any:
    value = record.get(name)
    if isinstance(value, float) and value.is_integer():  # some writers give every number a point
        value = record[name] = int(value)
    if value is None:
        if required:
            raise BadRecordError(f"`{within}{name}` is missing")
    elif type(value) not in types:
        raise BadRecordError(f"`{within}{name}` must be {_TYPE_NAMES[types[0]]}")
    return value
