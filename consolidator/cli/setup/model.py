"""Asks which model to use, if any, and says first what would be sent where."""

import os
from dataclasses import asdict, replace
from typing import Any

import click

from consolidator.cli.context import app
from consolidator.cli.output import warn
from consolidator.cli.setup.dialog import Dialog
from consolidator.cli.setup.importing import import_sessions
from consolidator.errors import UserError
from consolidator.home.config import Config, load_config
from consolidator.home.config_edit import change_settings
from consolidator.llm.estimate import Estimate, estimate_backlog
from consolidator.llm.provider import Provider
from consolidator.llm.registry import chosen_provider
from consolidator.redact import redact
from consolidator.text.prose import count_of

_CHOICES = ("", "claude-cli", "anthropic", "openai")
_OLLAMA = "http://localhost:11434/v1"
# Each belongs to one provider. Above all, a key must not follow the user to another server.
_PROVIDER_FIELDS = ("llm_model", "llm_base_url", "llm_key_command", "llm_workspace_id")
_STAYS_ON = "Your model stays on, but was not asked now. `consolidator run` asks it."
_STAYS_OFF = (
    "No model is used, and nothing is sent. A model would find most of the rules that are missed without one. "
    "To choose one, run `consolidator setup` without --yes."
)


def choose_model(dialog: Dialog) -> dict[str, Any]:
    """The estimate can take as long as the import, so it is made only for the question and for `--json`."""
    dialog.heading("A model")
    config = load_config(app().home)
    if dialog.prints and not dialog.asks:
        dialog.explain(_STAYS_ON if config.llm_enabled else _STAYS_OFF)
        return {}
    with dialog.working("Estimating the tokens"), app().open("dry-run") as store:
        estimate = estimate_backlog(store)
    if dialog.asks:
        _explain(dialog, config, estimate)
        _save(dialog, config, _ask(dialog, config))
        config = load_config(app().home)
        if config.llm_enabled and estimate.requests:
            _catch_up(dialog)
    provider = config.llm_provider if config.llm_enabled else None
    return {"enabled": config.llm_enabled, "provider": provider, "estimate": asdict(estimate)}


def _explain(dialog: Dialog, config: Config, estimate: Estimate) -> None:
    dialog.explain("Without a model, most rules are missed. A model finds nearly all of them.")
    dialog.explain(
        "It would be sent your prompts, parts of the agents' replies and tool calls, your rules and any managed rules, "
        "all with secrets redacted. Projects that are left out are not sent."
    )
    if estimate.requests:
        dialog.explain(
            f"Your past sessions would take {'about' if estimate.is_complete else 'more than'} "
            f"{estimate.input_tokens:,} input tokens in {count_of(estimate.requests, 'request')}, plus the replies. "
            "`consolidator run --llm --dry-run` prints the requests."
        )
    dialog.explain(
        f"Later sessions are sent as they end. A run stops at {config.llm_run_tokens:,} tokens, "
        f"and a day at {config.llm_daily_tokens:,}."
    )


def _provider(config: Config) -> Provider:
    return chosen_provider(app().home, config, os.environ)


def _switched(config: Config, provider: str) -> Config:
    if provider == config.llm_provider:
        return replace(config, llm_enabled=True)
    defaults: dict[str, Any] = {name: getattr(Config, name) for name in _PROVIDER_FIELDS}
    if provider == "openai":
        defaults |= {"llm_model": "", "llm_base_url": _OLLAMA}
    return replace(config, llm_enabled=True, llm_provider=provider, **defaults)


def _ask(dialog: Dialog, config: Config) -> Config:
    """The settings that the user wants."""
    anthropic = redact(_provider(_switched(config, "anthropic")).server)
    other = redact(_provider(config).server) if config.llm_provider == "openai" else "the address that you give"
    dialog.numbered(
        [
            'None\nNothing is sent. You can ask an agent to "catch up on my past sessions".',
            "Your Claude subscription\nSent to Anthropic by `claude`. Your plan's limits and terms apply.",
            f"An Anthropic API key\nSent to {anthropic}, and billed to the key.",
            f"A local model, or another OpenAI-compatible server\nSent to {other}.",
        ]
    )
    present = _CHOICES.index(config.llm_provider if config.llm_enabled else "") + 1
    while True:
        name = _CHOICES[click.prompt("Which?", default=present, type=click.IntRange(1, len(_CHOICES))) - 1]
        if not name:
            return replace(config, llm_enabled=False)
        wanted = _switched(config, name)
        try:
            if wanted != config or not _works(config):
                wanted = _ask_for_details(dialog, wanted)
                _check(wanted)
        except UserError as error:
            warn(f"That cannot be used yet. {error}")
        else:
            return wanted


def _ask_for_details(dialog: Dialog, config: Config) -> Config:
    if config.llm_provider == "claude-cli":
        return config
    if config.llm_provider == "openai":
        server = _provider(config).server
        address = _ask_text("The server's address", server)
        if address != server:
            config = replace(config, llm_base_url=address, llm_key_command="")
        config = replace(config, llm_model=_ask_text("The model's name", config.llm_model))
    dialog.line("The key is never stored. Give a command that prints it, such as `cat ~/my-key`.")
    key = _provider(replace(config, llm_key_command="")).key
    without = f"this shell's {key.variable}" if key and key.variable else "no key"
    question = "The command" if config.llm_key_command else f"The command (Enter for {without})"
    return replace(config, llm_key_command=_ask_text(question, config.llm_key_command))


def _ask_text(question: str, present: str) -> str:
    shown = redact(present)
    answer: str = click.prompt(question, default=shown, show_default=bool(shown)).strip()
    if answer == shown:
        return present
    if redact(answer) != answer:
        raise UserError("What you typed seems to hold a key itself, so it was not saved.")
    return answer


def _check(config: Config) -> None:
    """Sends nothing."""
    provider = _provider(config)
    provider.check_set_up()
    if provider.key:
        provider.key.read()


def _works(config: Config) -> bool:
    try:
        _check(config)
    except UserError:
        return False
    return True


def _save(dialog: Dialog, before: Config, wanted: Config) -> None:
    fields = ["llm_enabled", "llm_provider", *_PROVIDER_FIELDS]
    changed = [name for name in fields if getattr(before, name) != getattr(wanted, name)]
    if not changed:
        return
    change_settings(app().home, {name.replace("_", ".", 1): getattr(wanted, name) for name in changed})
    dialog.line("Saved under [llm] in config.toml.")
    for name in _PROVIDER_FIELDS:
        if name in changed and getattr(before, name) not in ("", getattr(Config, name)):
            dialog.line(f"  `{name.removeprefix('llm_')}` was: {redact(getattr(before, name))}")


def _catch_up(dialog: Dialog) -> None:
    try:
        import_sessions(dialog, with_model=True)
    except KeyboardInterrupt:
        dialog.line("\nWhat the model has answered is kept, and later runs send the rest.")
