"""`consolidator capture`."""

from dataclasses import asdict

import click

from consolidator.actions.capture import capture_here, turn_off, turn_on
from consolidator.cli.context import app, json_option, working_directory
from consolidator.cli.output import print_json, say


@click.command("capture")
@click.argument("switch", type=click.Choice(["on", "off"]), required=False)
@json_option
def capture_command(switch: str | None, as_json: bool) -> None:
    """Stop or resume storing this project's sessions, or say whether they are stored.

    What happens while capture is off is never read later. The project's rules are still served.
    """
    cwd = working_directory()
    if switch:
        app().home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    # `inspect` takes the lock, and works even while the user's git is at work in the memory.
    with app().open("inspect" if switch else "read") as store:
        if switch:
            (turn_on if switch == "on" else turn_off)(store, cwd)
        state = capture_here(store, cwd)
    if as_json:
        print_json(asdict(state))
    elif state.capture:
        say(f"Capture is on for {state.project}.")
    elif state.off_since:
        say(f"Capture is off for {state.project}. Its rules are still served. `consolidator capture on` resumes it.")
    else:
        say(f"Capture is off for {state.project}, through `exclude_projects` in config.toml.")
