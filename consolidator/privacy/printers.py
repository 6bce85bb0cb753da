"""Commands that are run to print a secret, such as `gh auth token`. Nothing in their output says what it is."""

import re

from consolidator.privacy.exposure import inner_lines
from consolidator.redact import REDACTED, names_a_secret
from consolidator.redact.values import looks_like_a_password
from consolidator.tool_calls.shell import Command, split_commands

_PRINTERS = (
    r"(?:gh|glab|fly|flyctl|heroku|hf|turso|argocd|uv) auth[ :]token|oc whoami (?:-t|--show-token)",
    r"gcloud .{0,60}(?:print-(?:access|identity)-token|secrets versions access)|az account get-access-token",
    r"az (?:keyvault secret show|acr credential show|storage account keys list)",
    r"aws .{0,60}(?:get-secret-value|get-login-password|get-authorization-token|--with-decryption)",
    r"aws rds generate-db-auth-token",
    r"aws configure get \S{0,60}(?:secret|token)|(?:vault|bao) (?:kv get|read|print token|token create)",
    r"op (?:read|item get)|bw (?:get|unlock)|rbw get|lpass show|(?:go)?pass show|keyring get|secret-tool lookup",
    r"^(?:go)?pass (?:-\w+ )?[\w.@-]+/|keepassxc-cli show|get-secret\b|security find-(?:generic|internet)-password",
    r"doppler secrets (?:get|download)|infisical secrets get|chamber read|sops (?:-d|--decrypt|decrypt)",
    r"(?:ansible-vault view|credentials:show|git credential(?:-\w+)? (?:fill|get)|docker-credential-\w+ get)",
    r"(?:kubectl|oc) .{0,80}(?:get secrets?\b.{0,160} (?:-o|--output)|create token)|kubeadm token create",
    r"openssl rand|pwgen|wg genkey",
)
_PRINTER = rf"(?i)(?<![\w-])(?:{'|'.join(_PRINTERS)})"
# Each of these prints the setting, the field or the file that its arguments name.
_PRINTS_BY_NAME = (
    r"(?:^| )(?:printenv|config[ :](?:--)?get|config(?= \S+$)|terraform output|tofu output|stack output|dotenvx? get"
    r"|jq|yq|cat|get-content) (.{1,500})"
)
_VARIABLE = r"(?i)(?<!\\)\$\{?(?:env:)?(\w++)(?!:?\+|:\d)|%(\w++)%"
_READS_THE_ENVIRONMENT = r"""(?:environ(?:\.get)?|[gG]etenv|process\.env|ENV)[\[(.]["']?(\w++)"""
_ECHOES = ("echo", "printf", "write-output", "write-host")
_INTERPRETERS = ("python", "python3", "node", "bun", "ruby", "perl", "php")
_FILTERS = ("jq", "yq", "base64", "head", "tail", "tr", "cut", "cat", "tee", "grep", "awk", "sed", "xargs", "sort")
_SILENT = ("cd", "export", "source", ".", "set", "true")
_TROUBLE = (
    r"(?i)^exit code|\berror\b|\b(?:not|no|failed|denied|unable|cannot|expired|unset|missing)\b.* |.* (?:not|no) "
)
_MAX_NESTING = 3


def without_printed_secrets(line: str, output: str) -> str:
    """`output` without what a command in `line` may have printed of a secret. Error messages stay."""
    commands = split_commands(line)
    printing = [_prints_a_secret(commands, index, 0) for index in range(len(commands))]
    if not any(printing):
        return output
    prints_nothing_else = all(
        prints or command.then == "|" or _program(command) in (*_FILTERS, *_SILENT)
        for command, prints in zip(commands, printing, strict=True)
    )
    return "\n".join(_redacted_line(text, prints_nothing_else) for text in output.split("\n"))


def _redacted_line(text: str, prints_nothing_else: bool) -> str:
    if not any(map(str.isalnum, text)):
        return text
    if prints_nothing_else and not re.match(_TROUBLE, text[:300]) and not re.search(r"(?i)\berror\b", text):
        return REDACTED
    if len(text.split()) == 1 and len(text.strip()) >= 6:
        return REDACTED
    return re.sub(r"""[^\s"'=:,]{6,}""", lambda word: REDACTED if looks_like_a_password(word[0]) else word[0], text)


def _program(command: Command) -> str:
    return command.words[0].rpartition("/")[2].lower() if command.words else ""


def _prints_a_secret(commands: list[Command], index: int, depth: int) -> bool:
    """Whether the command reads one, and what it prints reaches the output."""
    if not _reads_a_secret(commands[index], depth) and not _picks_a_variable(commands[index : index + 3]):
        return False
    for command, following in zip(
        commands[index : index + 10], [*commands[index + 1 : index + 11], None], strict=False
    ):
        if any(path != "/dev/null" for path in command.writes):
            return False
        if command.then != "|" or following is None:
            break
        if _program(following) not in _FILTERS:
            return False
    return True


def _picks_a_variable(pipeline: list[Command]) -> bool:
    """As `env | grep TOKEN | cut -d= -f2` does, which takes away the name."""
    programs = [_program(command) for command in pipeline]
    is_cut = programs[:2] in (["env", "grep"], ["printenv", "grep"]) and programs[2:] in (["cut"], ["awk"], ["sed"])
    return is_cut and "-f1" not in pipeline[2].words and any(_is_a_secret(word) for word in pipeline[1].words[1:])


def _reads_a_secret(command: Command, depth: int) -> bool:
    program, arguments = _program(command), " ".join(command.words[1:])
    if program in _ECHOES or program.startswith("$env:"):
        variables = re.findall(_VARIABLE, " ".join(command.words))
        if any(_is_a_secret(unix or windows) for unix, windows in variables):
            return True
    elif program in _INTERPRETERS and re.search(r"print|console\.log|puts|echo|^-p ", arguments):
        if any(map(_is_a_secret, re.findall(_READS_THE_ENVIRONMENT, arguments))):
            return True
    else:
        # A word with a space in it is a message or a script, and not a part of this command.
        plain = " ".join(word for word in command.words if " " not in word)
        if program not in ("grep", "rg", "man", "which") and "--help" not in command.words:
            named = re.search(_PRINTS_BY_NAME, plain, re.IGNORECASE)
            if re.search(_PRINTER, plain) or (named and any(map(_is_a_secret, named[1].split()))):
                return True
    if depth >= _MAX_NESTING:
        return False
    # What `$(...)` gives is printed only by an echo.
    words = command.words if program in _ECHOES else [word for word in command.words if "$(" not in word]
    for inner in map(split_commands, inner_lines(words)):
        if any(_prints_a_secret(inner, index, depth + 1) for index in range(len(inner))):
            return True
    return False


def _is_a_secret(name: str) -> bool:
    """Whether the name of a variable, a field or a file says that it holds one."""
    if name.startswith(("/run/secrets/", "/var/run/secrets/")):
        return True
    name = name[-100:].rpartition("/")[2].removesuffix(".txt").strip("^=")
    is_source_file = re.search(r"\w\.(?!pass$)[a-z]{1,4}$", name) and not name.startswith(".")
    return not is_source_file and name not in ("PWD", "OLDPWD", "key") and names_a_secret(name)
