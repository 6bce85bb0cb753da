"""`consolidator-hook CLIENT`. Whatever happens, it exits 0: a client reads status 2 as a veto on the user's work."""

import os
import sys
import time

from consolidator.hooks.place import Place
from consolidator.text import quickjson
from consolidator.text.startup import use_utf_8_names

CLIENTS = {"claude-code": "claude_code", "codex": "codex"}


def main() -> None:
    arguments, environment = sys.argv[1:], os.environ
    try:
        use_utf_8_names()
        if len(arguments) == 3 and arguments[1] == "--home":
            environment["CONSOLIDATOR_HOME"] = arguments[2]
            del arguments[1:]
        place = Place(environment, time.time())
        try:
            answer = _answer(place, arguments)
        except Exception as error:
            place.log(f"{' '.join(arguments)}: {type(error).__name__}: {error}")
        else:
            sys.stdout.buffer.write(answer.encode())
            sys.stdout.buffer.flush()
    finally:
        os._exit(0)  # also skips the interpreter's teardown, a tenth of a hook's time


def _answer(place: Place, arguments: list[str]) -> str:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    if len(arguments) != 1 or arguments[0] not in CLIENTS:
        raise ValueError(f"usage: consolidator-hook {'|'.join(CLIENTS)} [--home DIR], with the event on standard input")
    payload = quickjson.loads(data.decode(errors="replace"))
    if not isinstance(payload, dict):
        raise ValueError("the event is not a JSON object")
    from consolidator.hooks.handling import Handler

    client = __import__(f"consolidator.hooks.{CLIENTS[arguments[0]]}", fromlist=["parse"])
    place.note_delivery(arguments[0])
    event = client.parse(payload, place.environment)
    answer = Handler(place, arguments[0], event, client.REPEATS_START_TEXT).answer() if event.kind else None
    return quickjson.dumps({"hookSpecificOutput": {"hookEventName": event.name, **answer}}) if answer else ""
