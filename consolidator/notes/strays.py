"""The names that sync tools, file managers and editors give to copies, and those that people give to archives."""

from consolidator.text.patterns import lazy
from consolidator.text.prose import fold

_TRASH = lazy(r"trash(?:es)?|recycle(?:[ .]?bin)?|deleted(?: items| files)?|ゴミ箱|ごみ箱|削除済み")
_ARCHIVE = lazy(
    r"archives?|archived|attic|old|backups?|snapshots?|bak|retired|obsolete|deprecated|outdated|unused|inactive|disabled"
    r"|アーカイブ|バックアップ|旧|過去(?:ログ|分)?|退避|廃止"
)
# As in `_archive`, `04 Archive`, `zz_old`, `Archive 2025` and `old notes`.
_AROUND_A_FOLDER_NAME = lazy(
    r"^(?:z+[\W_]|[\W\d_])+|(?:[ _-](?:notes|rules|entries|memory|memories|feedback))?[\W\d_]*$"
)
_CONFLICT = lazy(
    r"conflicted copy|[(\[](?:case |sync |sf)?conflict(?:ed)?\b(?![ -][a-z]{3})|copie en conflit|in konflikt stehende"
    r"|\.sync-conflict-\d|_conflict-\d{6}|\.conflict\d*$"
    r"|[ (\[].{0,255}競合(?:コピー|しているコピー|したコピー|[)\]]| \d)"
    r"|_(?:backup|base|local|remote)_\d{3,}$"  # `git mergetool`
)
_COPY = lazy(
    r"(?: - (?:copy|コピー)|\((?:another |\d+\w\w )?(?:copy|コピー)(?: \d+)?\)|\.(?:bak|backup|orig|old)|~)"
    r"(?: \(\d+\))?$"
)
# These could also be a name that somebody chose, such as `Phase 2` or `Website copy`.
_NUMBERED = lazy(r"(?: copy| ?のコピー)?(?: \d{1,2}| ?\(\d{1,3}\))?$")
# OneDrive adds the computer's name.
_COMPUTER = lazy(
    r"-(?:(?:DESKTOP|LAPTOP|WIN)-[A-Z0-9]{6,}|.{0,63}(?:MacBook|iMac|Mac[ -](?:mini|Studio)).{0,63}|\w{1,63}-PC)"
    r"(?:-\d+)?$"
)


def is_trash(folder: str) -> bool:
    return bool(_TRASH.fullmatch(_AROUND_A_FOLDER_NAME.sub("", fold(folder))))


def is_archive(folder: str) -> bool:
    return bool(_ARCHIVE.fullmatch(_AROUND_A_FOLDER_NAME.sub("", fold(folder))))


def is_named_as_copy(name: str) -> bool:
    """`name` is a folder's, or a file's without `.md`. Only a program would give these names."""
    folded = fold(name)
    return bool(_CONFLICT.search(folded) or _COPY.search(folded) or _COMPUTER.search(name))


def without_copy_number(name: str) -> str:
    """What the original is called if this is a copy, as `x` for `x 2`, `x (1)`, `x copy` and `Copy of x`."""
    name = name.removeprefix("Copy of ")
    is_plain = name.isascii() and " " not in name and "(" not in name
    return name if is_plain else _NUMBERED.sub("", name)  # the pattern is slow, and no plain name matches it
