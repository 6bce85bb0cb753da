"""What a client's folder declares. The defaults are the conventions that Claude Code set and others took up."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from pathlib import Path
    from typing import Any, Protocol

    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home

    Payload = dict[str, Any]

    class HookContext(Protocol):
        """What a hook knows besides its payload."""

        @property
        def environment(self) -> Mapping[str, str]: ...

        def memo(self, session: str) -> str:
            """What `keep_memo` was last given for the session, if that was within a day."""

        def keep_memo(self, session: str, text: str) -> None: ...


TIMEOUT_SECONDS = 10


class Event:
    """A hook event in one shape, whichever client sent it. Tools are named as in `tool_calls.names`.

    `kind` is a spool kind, `action` for a tool call about to run, `subagent` for the start of one, or empty for an
    event of no interest.
    """

    def __init__(self, payload: "Payload", kind: str = "") -> None:
        self.kind = kind
        self.name = text_in(payload, "hook_event_name")
        self.session = text_in(payload, "session_id")
        self.cwd = text_in(payload, "cwd")
        self.transcript = text_in(payload, "transcript_path")
        self.agent = text_in(payload, "agent_id")
        self.delegated = bool(self.agent)
        self.source = text_in(payload, "source")
        self.id = text_in(payload, "tool_use_id")
        self.tool = text_in(payload, "tool_name")
        self.arguments: dict[str, Any] = {}
        given = payload.get("tool_input")
        if isinstance(given, dict):
            self.arguments = given
        elif given:
            self.arguments = {"command": given}
        self.text = ""
        """A prompt, a reply or a tool's output."""
        self.origin = "typed"
        self.exit_code: int | None = None
        self.failed = False
        self.was_sent_back = payload.get("stop_hook_active") is True
        """The turn has ended once already, and a hook made the agent go on."""
        self.twin = ""
        """Matches this event with the transcript's record of it, where neither the id nor the text does."""


class Client:
    """A coding agent. A subclass needs `name`, `title`, `programs`, `kinds`, `parse` and `folder`."""

    name: str
    """The name of its folder, with `-` for `_`."""
    title: str
    """Its name in a sentence."""
    aliases: tuple[str, ...] = ()
    programs: tuple[str, ...]
    """Its commands. One on the PATH shows that it is installed."""

    def folder(self, home: "Home") -> "Path":
        """Holds `hooks_file` and the skills."""
        raise NotImplementedError

    def has_been_used(self, home: "Home") -> bool:
        return self.folder(home).is_dir()

    # Hook events

    kinds: "Mapping[str, str]"
    """The events to subscribe to, each with the `Event.kind` that it gives."""
    injects_on: tuple[str, ...] | None = None
    """The events whose answer reaches the model, if not all do. Text from other events waits for one of these."""
    tells_user_on: tuple[str, ...] = ()
    """The events whose answer may have a `systemMessage`, which the user is shown. With none, the agent tells them."""
    can_send_back = False
    """Whether an answer to the end of a turn can make the agent go on."""
    keeps_start_text = False
    """A resumed session still has the brief in its history, and would get it twice."""
    context_limit = 10_000
    """How much of one answer reaches the model whole, as `size_of` counts it."""

    def size_of(self, text: str) -> int:
        return len(text.encode(errors="replace"))

    def parse(self, payload: "Payload", context: "HookContext") -> list[Event]:
        raise NotImplementedError

    def context_answer(self, event: Event, text: str) -> "Payload":
        """The answer that shows `text` to the model."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}

    def denial_answer(self, event: Event, reason: str) -> "Payload":
        """The answer that stops a tool call."""
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event.name, **denial}}

    def send_back_answer(self, event: Event, reason: str) -> "Payload":
        """The answer that makes the agent go on, if `can_send_back`."""
        return {"decision": "block", "reason": reason}

    def exit_code_of(self, event: Event, call_id: str) -> int | None:
        """The status of an earlier command of the session, if its own event lacked it and it can be looked up."""
        return None

    def run_environment(self, environment: "Mapping[str, str]", cwd: str) -> "Mapping[str, str]":
        """The hook's environment without what belongs to one project, for the run that the hook starts."""
        return environment

    # Transcripts

    transcript_suffixes: tuple[str, ...] = (".jsonl",)
    transcript_side_files: tuple[str, ...] = ()
    """How the names of other files and folders among its transcripts end. A new ending may mean a new format."""
    transcript_omits_headless = False
    """Its transcripts do not always say that a script sent a prompt, so what its hook said is kept."""
    transcript_variables: tuple[str, ...] = ()
    """The environment variables that move its transcripts."""

    def reader(self) -> "type[Reader] | None":
        """The reader of its transcripts. Import it inside this method, so that hooks do not load it."""
        return None

    def transcript_folders(self, home: "Home") -> "list[Path]":
        """Searched, with all that is under them, for files with one of the `transcript_suffixes`. One may be a file."""
        return []

    def transcript_files(self, home: "Home") -> "list[Path]":
        """Single files to read, such as a database."""
        return []

    def nightly_variables(self, home: "Home") -> dict[str, str]:
        """What a scheduled run needs in its environment to find the transcripts."""
        return {name: value for name, value in home.variables if name in self.transcript_variables}

    # Its credentials, its own memory, and its administrator's rules

    credential_patterns: tuple[str, ...] = ()
    """Gitignore patterns. The content of a matching file is never stored, whichever client reads it."""
    memory_patterns: tuple[str, ...] = ()
    """The same for its own memory, which would otherwise be learned again."""

    def guarded_folders(self, environment: "Mapping[str, str]", user: str) -> list[str]:
        """Its own memory folders in which an agent's write passes the gate, adopted or not. Hooks call this."""
        return []

    def user_memory_folder(self, home: "Home") -> "Path | None":
        """Its own memory for all projects. None for a client whose memory cannot be adopted."""
        return None

    def memory_folders(self, home: "Home") -> "list[Path]":
        """Its own memory folders that hold notes, which `adopt` offers."""
        return []

    def chosen_memory_folder(self, home: "Home", project: str = "") -> "Path | None":
        """The folder to which the user's settings move its memory: for that project's directory, or else for all."""
        return None

    def memory_directories(self, folder: "Path", known: "Iterable[str]") -> set[str] | None:
        """The working directories, recorded or among `known`, whose memory is `folder`. None if it is not its own."""
        return None

    def policy_folder(self, platform: str) -> str:
        """Where an administrator puts rules for every user of the machine, if there is such a folder."""
        return ""

    policy_files: tuple[tuple[str, str], ...] = ()
    """What it loads from `policy_folder`: each a glob, and `CLAUDE.md` for instructions or `skill`."""

    def policy_hooks(self, folder: "Path") -> "list[Path]":
        """The scripts that the settings in its policy folder have it run. `UserError` if they cannot be read."""
        return []

    # What it loads from a checkout

    project_instructions: tuple[tuple[str, ...], ...] = ()
    """Globs. Of each group, it loads the first that matches a file."""
    follows_imports = False
    """Whether `@file` in an instruction file loads that file too."""
    instruction_byte_limit = 0
    """How much of an instruction file it reads, if not all."""

    def is_conditional(self, path: "Path", frontmatter: "Mapping[str, object]") -> bool:
        """Whether it loads this instruction file only for some files or tasks."""
        return bool(frontmatter.get("paths"))

    # What `install` writes

    hooks_file = "hooks.json"
    hooks_key = "hooks"
    hooks_file_needs: "Mapping[str, object]" = {}
    """Top-level settings without which the client rejects `hooks_file`."""
    plugin = ""
    """The path of the script that is installed as `hooks_file`, for a client that has no command hooks."""
    matchers: "Mapping[str, str]" = {}
    """For an event, the pattern of the tools that it is wanted for."""
    denies_on_failure = False
    """It takes a hook that cannot be started for one that denies."""
    can_use_powershell = False
    """On Windows it runs hooks in PowerShell, or can be told to."""
    allows_comments = allows_trailing_commas = False
    mcp_key = "mcpServers"
    advice = ""
    """What the user still has to do after `install`."""
    instruction_names: tuple[str, ...] = ()
    """Files in `folder`, if it reads only the first that it finds of several."""
    promote_target = ""
    """The target of `promote` that stands for this client's `instructions`."""

    def hook_name(self, home: "Home") -> str:
        """The client that its hook command names."""
        return self.name

    def hook_entry(self, event: str, command: str) -> "Payload":
        """An item of the event's list in `hooks_file`."""
        timeout = 3 if event == "SessionEnd" else TIMEOUT_SECONDS
        return self.handler_group(event, {"type": "command", "command": command, "timeout": timeout})

    def handler_group(self, event: str, handler: "Payload") -> "Payload":
        if event in self.matchers:
            return {"matcher": self.matchers[event], "hooks": [handler]}
        return {"hooks": [handler]}

    def instructions(self, home: "Home") -> "Path | None":
        """The file that the client reads in every session. Making a new one must not hide the user's rules."""
        from consolidator.clients.own_rules import has_own_rules

        files = (self.folder(home) / name for name in self.instruction_names)
        return next(filter(has_own_rules, files), self.folder(home) / "AGENTS.md")

    def project_rule(self, directory: "Path") -> "Path | None":
        """Stands in for `instructions` where a client reads such a file only from a project."""
        return None

    def mcp_file(self, home: "Home") -> "Path":
        return self.folder(home) / "mcp.json"

    def mcp_entry(self, command: list[str]) -> "Payload":
        return {"command": command[0], "args": command[1:]}

    def disabling_setting(self, settings: "Payload") -> str:
        """Names the setting in `hooks_file` that keeps our hooks from running, if there is one."""
        return "`disableAllHooks`" if settings.get("disableAllHooks") else ""

    def awaits_trust(self, home: "Home") -> bool:
        """Whether the client will not run our hooks until the user accepts them."""
        return False


def text_in(payload: "Payload", name: str) -> str:
    value = payload.get(name)
    return value if isinstance(value, str) else ""


def table_in(payload: "Payload", name: str) -> "Payload":
    value = payload.get(name)
    return value if isinstance(value, dict) else {}


def tables_in(payload: "Payload", name: str) -> "list[Payload]":
    value = payload.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def call_twin(tool: str, arguments: "Payload") -> str:
    """A call's `Event.twin`. The client may make a path absolute, so only its last part counts."""
    from zlib import crc32

    from consolidator.privacy.clip import clean

    subject = str(arguments.get("command") or str(arguments.get("file_path", "")).replace("\\", "/").split("/")[-1])
    call = f"{tool} {clean(subject, 200, 'head')}"
    return f"{crc32(call.encode(errors='replace')):08x}"
