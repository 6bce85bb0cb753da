"""Splits a shell command line into simple commands. It never runs anything and never fails.

`shlex` is no use here: it raises on the unbalanced quotes of here-documents, and hides the operators.
"""

from consolidator.lightweight import re
from consolidator.redact import redact

_TOKEN = r"""(?xs)
    (?P<heredoc> <<-?[ \t]*+ ["'\\]? (?P<marker>\w++) ["']? )
  | (?P<redirect> \d?>&[\d-] | &>>? | \d?>>?\|? | <<< | < )
  | (?P<operator> && | \|\| | \|&? | [;&\n()] )
  | \#[^\n]*+ | \\\n
  | (?P<word> (?: [^\s"'\\;&|<>()$]++ | \\[^\n] | '[^']*+'?
                | "(?: \$\(cat\ <<-?["']?(?P<end>\w++)["']?\n (?:[^\n]*+\n)*? [ \t]*+(?:(?P=end)\b|[^\n]*+\Z)
                     | [^"\\$]++ | \$ | \\. )*+"?
                | \$\( [^()]*+ (?:\([^()]*+\)[^()]*+)*+ \) | \$ )++ )
"""
_QUOTED = r"""(?s)'([^']*+)'?|"((?:[^"\\]|\\.)*+)"?|\\(.)"""
_PLAIN_OPERATORS = ("&&", "||", "|", ";")
_PLAIN_REDIRECTS = ("2>&1", ">", ">>")
_SYNTAX = frozenset("\"'\\;&|<>()#\n")
SHELLS = ("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell")


class Command:
    """One simple command."""

    __slots__ = ("appends", "heredoc", "opens", "quoted", "reads", "then", "words", "writes")

    def __init__(self) -> None:
        self.words: list[str] = []
        self.reads: list[str] = []
        self.writes: list[str] = []
        self.quoted: list[str] = []
        """Its words and the targets of its redirections, as they were written."""
        self.appends = False
        self.opens = 0
        """How many subshells begin before it, less those that have ended since the command before."""
        self.heredoc = ""
        self.then = ""
        """The operator after it: `&&`, `||`, `|`, `;`, `&` or nothing."""


def split_commands(line: str) -> list[Command]:
    if not line:
        return []
    plain = _split_plain(line)
    return _split_any(line) if plain is None else plain


def _split_plain(line: str) -> list[Command] | None:
    """A line whose operators stand between spaces, or None. Compiling `_TOKEN` takes a tenth of a hook's time."""
    if "\n" in line or "\\" in line:
        return None
    commands, redirect = [Command()], ""
    for token in line.split():
        current = commands[-1]
        is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
        word = token[1:-1] if is_quoted else token
        if token in _PLAIN_OPERATORS and current.words and not redirect:
            current.then = token
            commands.append(Command())
        elif token in _PLAIN_REDIRECTS and not redirect:
            redirect = "" if token == "2>&1" else token
        elif not _SYNTAX.isdisjoint(word):
            return None
        elif redirect:
            current.quoted.append(token)
            current.writes.append(word)
            current.appends, redirect = redirect == ">>", ""
        else:
            current.quoted.append(token)
            current.words.append(word)
    return commands if commands[-1].words else None


def _split_any(line: str) -> list[Command]:
    commands, current = [], Command()
    awaited: list[tuple[str, Command]] = []
    redirect, position, tokens = "", 0, re.compile(_TOKEN)
    while match := tokens.search(line, position):
        position, token = match.end(), match[0]
        if match["word"]:
            current.quoted.append(token)
            if ">" in redirect:
                current.appends = ">>" in redirect
                current.writes.append(_unquote(token))
            elif redirect == "<":
                current.reads.append(_unquote(token))
            else:
                current.words.append(_unquote(token))
            redirect = ""
        elif match["heredoc"]:
            awaited.append((match["marker"], current))
        elif match["redirect"]:
            redirect = "" if ">&" in token else token
        elif match["operator"]:
            if current.words or current.writes:
                current.then = {"\n": ";", "(": "", ")": "", "|&": "|"}.get(token, token)
                commands.append(current)
                current = Command()
            elif commands and not commands[-1].then and token not in "()":
                commands[-1].then = ";" if token == "\n" else token
            if token in "()":
                current.opens += 1 if token == "(" else -1
                redirect = ""  # `<(...)` runs a command, and names no file
            elif token == "\n":
                position = _read_heredocs(line, position, awaited)
    if current.words or current.writes:
        commands.append(current)
    elif commands and commands[-1].then == ";":
        commands[-1].then = ""
    return commands


def _read_heredocs(line: str, position: int, awaited: list[tuple[str, Command]]) -> int:
    for marker, command in awaited:
        body = []
        while position < len(line):
            end = line.find("\n", position)
            end = len(line) if end < 0 else end
            text, position = line[position:end], end + 1
            if text.strip() == marker:
                break
            body.append(text)
        command.heredoc = "\n".join(body)
    awaited.clear()
    return position


def _unquote(word: str) -> str:
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    if word.startswith('"$(cat <<'):
        return "\n".join(word.split("\n")[1:-1]).rpartition("\n")[0] or word
    return re.sub(_QUOTED, lambda match: match[1] or (match[2] or "").replace('\\"', '"') or match[3] or "", word)


def join_words(words: list[str]) -> str:
    """A command line that a shell would split into `words` again."""
    return " ".join(
        "'" + word.replace("'", "'\\''") + "'" if not word or re.search(r"""[\s"'|;&<>()]|^#|\\$""", word) else word
        for word in words
    )


def command_line(command: object) -> str:
    """The line that a tool ran, whether it was recorded as text or as `["bash", "-lc", "..."]`."""
    if isinstance(command, str):
        return command
    if not isinstance(command, list):
        return ""
    words = [str(word) for word in command]
    if len(words) >= 3 and re.split(r"[\\/]", words[0])[-1].removesuffix(".exe") in SHELLS and words[-2][:1] == "-":
        return words[-1]
    # Once its quotes are escaped, a secret inside a word would no longer be recognised.
    return join_words([redact(word) if "'" in word else word for word in words])
