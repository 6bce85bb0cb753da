"""Words any error for the user, with no traceback."""

import traceback
from contextlib import suppress

from consolidator import was_replaced
from consolidator.errors import UserError
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.redact import redact
from consolidator.store.db import database


def explain(error: Exception, home: Home) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError | database.DatabaseError) and database.is_disk_failure(error):
        return database.explain(error)
    if was_replaced():  # modules and word lists are loaded on first use, so old code may have met new files
        return "consolidator was upgraded or removed while it ran. Start it again, or restart the agent that runs it."
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
    with suppress(OSError):
        database.suspect(home)  # a garbled value can surface as any error
    if isinstance(error, database.DatabaseError):
        return database.explain(error)
    message, log = f"Something unexpected went wrong ({type(error).__name__}).", home.root / paths.ERROR_LOG
    try:
        log.write_text(redact("".join(traceback.format_exception(error))), "utf-8", "replace")
    except OSError:
        return f"{message} {error}"
    return f"{message} The details are in {log}. The next command checks the database for damage."
