"""The headings of `--help`. A command that is under none of them is listed last."""

import click

GROUPS = {
    "Get started": ("setup", "demo", "doctor", "completion"),
    "Learn from sessions": ("run", "review", "remember", "adopt"),
    "Look things up": ("search", "list", "show", "status", "report"),
    "Make a rule work": ("why", "backtest", "enforce", "promote", "cover"),
    "Take things back": ("undo", "retire", "forget"),
    "Projects, teammates and other machines": ("projects", "capture", "share", "sync"),
    "Connect agents": ("install", "install-instructions", "uninstall", "mcp", "grant"),
    "Repair": ("check", "rebuild"),
}


def write_groups(formatter: click.HelpFormatter, commands: dict[str, click.Command]) -> None:
    grouped = {name for names in GROUPS.values() for name in names}
    others = tuple(name for name in commands if name not in grouped)
    width = max(map(len, commands))
    for heading, names in (GROUPS | {"Other": others}).items():
        rows = [(name.ljust(width), commands[name].get_short_help_str(limit=200)) for name in names]
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows)
