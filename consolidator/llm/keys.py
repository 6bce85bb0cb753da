"""Where a provider's key comes from: `[llm] key_command`, or else the environment. It is never stored."""

import subprocess
from collections.abc import Mapping, Sequence

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.llm.faults import fit_to_show
from consolidator.llm.programs import run_program

_COMMAND = "`key_command` under [llm]"
_SECONDS_FOR_COMMAND = 60


class Key:
    """The command runs at most once, and only when the key is needed, since a password manager may ask the user."""

    def __init__(self, home: Home, config: Config, environment: Mapping[str, str], variables: Sequence[str]) -> None:
        self._home, self._environment = home, environment
        self._command = config.llm_key_command.strip()
        self._timeout = min(_SECONDS_FOR_COMMAND, max(1, config.llm_timeout_seconds))
        self._usual_variable = variables[0]
        found = [name for name in variables if environment.get(name, "").strip()]
        self.variable = found[0] if found and not self._command else ""
        """The environment variable that it is taken from, if any."""
        self._value = environment[self.variable].strip() if self.variable else ""

    @property
    def source(self) -> str:
        """For a message that says what to check."""
        return self.variable or _COMMAND

    def check(self, is_needed: bool) -> None:
        """Raises `UserError` for what is wrong before the command is run."""
        if is_needed and not (self._command or self.variable):
            raise UserError(
                f"There is no `key_command` under [llm], and {self._usual_variable} is not set, "
                "so the model was not asked. Set `key_command` to a command that prints the key."
            )
        if not _could_be_key(self._value):
            raise UserError(f"{self.variable} holds a character that no key has.")

    def read(self) -> str:
        """Empty if none is set. Raises `UserError` if the command fails."""
        if self._command and not self._value:
            self._value = self._from_command()
        return self._value

    def hide_in(self, text: object) -> str:
        """A very short key is a placeholder, and would match ordinary text."""
        return str(text).replace(self._value, "[REDACTED]") if len(self._value) > 7 else str(text)

    def _from_command(self) -> str:
        try:
            done = run_program(self._command, "", self._environment, self._home.user, self._timeout)
        except subprocess.TimeoutExpired:
            raise UserError(f"{_COMMAND} did not end in {self._timeout} s. It cannot ask on a terminal.") from None
        except (OSError, ValueError) as error:
            raise UserError(f"{_COMMAND} could not be started: {fit_to_show(error)}.") from None
        key = done.stdout.strip().partition("\n")[0].strip()  # a password manager may print notes below it
        if done.returncode:
            complaint = fit_to_show(done.stderr.replace(key, "[REDACTED]") if key else done.stderr).rstrip(".")
            raise UserError(f"{_COMMAND} failed: {complaint or f'exit status {done.returncode}'}.")
        if not key:
            raise UserError(f"{_COMMAND} printed nothing.")
        if " " in key or not _could_be_key(key):
            raise UserError(f"{_COMMAND} printed something that is no key. Its first line must be the key alone.")
        return key


def _could_be_key(text: str) -> bool:
    return text.isascii() and text.isprintable()
