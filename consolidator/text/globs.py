"""Matches patterns whose only wildcard is `*`. `fnmatch` would compile each one, for which a hook has no time."""


def matches_glob(text: str, glob: str) -> bool:
    if "*" not in glob:
        return text == glob
    first, *middle, last = glob.split("*")
    if not (text.startswith(first) and text.endswith(last)):
        return False
    at = len(first)
    for part in middle:
        at = text.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return at <= len(text) - len(last)
