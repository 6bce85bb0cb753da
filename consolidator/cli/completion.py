"""`consolidator completion`."""

import os
from pathlib import Path

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from consolidator.cli.context import json_option
from consolidator.cli.output import print_json

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)), required=False)
@json_option
def completion_command(shell: str | None, as_json: bool) -> None:
    """Print the script that makes Tab complete commands.

    With no shell named, it is the one in $SHELL. Add one line to the shell's start-up file:

    \b
      ~/.bashrc                   eval "$(consolidator completion bash)"
      ~/.zshrc, after compinit    eval "$(consolidator completion zsh)"
      ~/.config/fish/config.fish  consolidator completion fish | source
    """
    shell = shell or Path(os.environ.get("SHELL", "")).stem
    if shell not in _SHELLS:
        raise click.UsageError(f"Name your shell: {', '.join(_SHELLS)}.")
    root = click.get_current_context().find_root().command
    script = _SHELLS[shell](root, {}, "consolidator", "_CONSOLIDATOR_COMPLETE").source()
    if as_json:
        print_json({"shell": shell, "script": script})
    else:
        click.echo(script)
