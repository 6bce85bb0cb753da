"""File names in the memory are UTF-8, whatever the locale says."""

import os
import sys


def use_utf_8_names() -> None:
    """Python fixes the encoding of file names when it starts, so under a legacy locale it is started again."""
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
