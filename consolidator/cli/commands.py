"""The table of commands, and the group that click runs."""

import importlib

import click

from consolidator import __version__

# Each module is imported only when its command is used.
COMMANDS = {
    "setup": "setup.command",
    "run": "run",
    "demo": "demo",
    "search": "search",
    "list": "browse",
    "show": "browse",
    "status": "status",
    "report": "report",
    "review": "review",
    "why": "why",
    "backtest": "why",
    "remember": "changes",
    "forget": "forget",
    "retire": "changes",
    "promote": "promote",
    "enforce": "enforce",
    "share": "share",
    "undo": "changes",
    "adopt": "adopt",
    "projects": "projects",
    "capture": "capture",
    "sync": "sync",
    "cover": "cover",
    "check": "check",
    "rebuild": "rebuild",
    "install": "install",
    "install-instructions": "install",
    "uninstall": "install",
    "doctor": "install",
    "grant": "install",
    "mcp": "mcp",
    "completion": "completion",
}
ALIASES = {"consolidate": "run"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = ALIASES.get(cmd_name, cmd_name)
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"consolidator.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from consolidator.cli.help_groups import write_groups

        write_groups(formatter, {name: command for name in COMMANDS if (command := self.get_command(ctx, name))})


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="consolidator")
def cli() -> None:
    """Turns coding-agent sessions into a local Markdown memory.

    It is kept in $CONSOLIDATOR_HOME, by default ~/.consolidator. Start with `consolidator setup`.
    """
