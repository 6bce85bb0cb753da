"""`consolidator-hook CLIENT`. Whatever happens, it exits 0: a client reads status 2 as a veto on the user's work."""

import gc
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from consolidator.hooks.state import HookState


def main() -> None:
    gc.disable()  # the process ends in a moment, so looking for garbage would only cost time, also in imports
    arguments, environment = sys.argv[1:], os.environ
    try:
        if sys.getfilesystemencoding() != "utf-8":
            from consolidator.files.startup import use_utf_8_names

            use_utf_8_names()
        from consolidator.hooks.state import HookState

        if home := _take_option(arguments, "--home"):
            environment["CONSOLIDATOR_HOME"] = home
        state = HookState(environment, time.time())
        try:
            answer = _answer(state, arguments)
        except Exception as error:
            state.log(f"{' '.join(arguments)}: {type(error).__name__}: {error}")
            if type(error).__name__ == "CorruptError":  # by name, since only the store imports SQLite
                state.request_database_check()
        else:
            sys.stdout.buffer.write(answer.encode())
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # also skips the interpreter's teardown, a tenth of a hook's time


def _take_option(arguments: list[str], name: str) -> str:
    if name not in arguments[:-1]:
        return ""
    at = arguments.index(name)
    del arguments[at]
    return arguments.pop(at)


def _answer(state: "HookState", arguments: list[str]) -> str:
    from consolidator.clients import all_clients, find_client
    from consolidator.files import quickjson

    data = b"" if sys.stdin.isatty() else quickjson.read_payload(sys.stdin.buffer)
    event_name = _take_option(arguments, "--event")
    client = find_client(arguments[0]) if len(arguments) == 1 else None
    if client is None:
        names = "|".join(known.name for known in all_clients())
        raise ValueError(f"usage: consolidator-hook {names} [--home DIR] [--event NAME], with the event on stdin")
    payload = quickjson.loads_payload(data)
    if not isinstance(payload, dict):
        raise ValueError("the event is not a JSON object")
    from consolidator.hooks.handling import respond

    if event_name:
        payload["hook_event_name"] = event_name
    events = client.parse(payload, state)
    if events:
        state.note_delivery(client.name)
    answer = respond(state, client, events)
    return quickjson.dumps(answer) if answer else ""
