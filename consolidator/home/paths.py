"""Every path in the home, relative to it. Plain strings with no imports, so that hooks share them."""

DEFAULT_HOME = "~/.consolidator"

# What the user reads or edits
CONFIG = "config.toml"
MEMORY = "memory"
PROMPTS = "prompts"
REPORT = "report.html"
ERROR_LOG = "error.log"
CONFLICTS = "conflicts"

RECORDS_FOLDER = ".consolidator"
"""Inside `MEMORY`: the projects, the adopted folders, and what was deleted or is covered."""

# Input
SPOOL = "spool"
REJECTED = "rejected"

FORGOTTEN_VALUES = "forgotten-values.jsonl"
"""Digests of what `forget --text` removed. Outside `MEMORY`, so that one reaches only a remote that has its value."""

CAPTURE_OFF = "capture-off.jsonl"
"""When `capture off` held, and for which project. Transcripts stay on their machine, and so does this."""

ENFORCED = "enforced.jsonl"
"""The checks that the user has switched on. Outside `MEMORY`, so that no sync or checkout switches one on."""
DENIALS = "denials.log"

# The database
DATABASE = "consolidator.sqlite3"
BACKUP = "backup/ledger.sqlite3.zst"
PLAIN_BACKUP = "backup/ledger.sqlite3"
"""As releases up to schema 5 wrote it: a copy of the whole database."""

# Locks
LOCK = "lock"
LLM_LOCK = "llm.lock"
EMBEDDING_LOCK = "embedding.lock"

# Small files that carry a fact from one command to the next
CHECK_DUE = "check-due"
"""While the home has this file, the database is checked in full before it is used."""
SCRUB_DUE = "scrub-due"
"""Deleted rows may still be in the database's files or in the backup."""
FORGETTING = "forgetting"
"""A session or a value is being forgotten, and `housekeeping.scrub` has not finished."""
FORGETTING_VALUE = "forgetting-value"
"""`forget --text` has not finished. Only the user can finish it, since the value is not kept."""
CLOCK = "clock"
TOLD = "told"
NIGHTLY = "nightly"
LLM_RUNS = "llm-runs.json"
STAGING = "staging.json"
KNOWN_RECORDS = "known-records"
"""Copies of the lists of projects and adopted folders, which are read while git is at work in `MEMORY`."""

# Sync
SYNC_STATE = "sync/state.json"
SYNC_LOCK = "sync/lock"
SYNC_REPOSITORY = "sync/.git"
"""What was fetched from the remote."""

# Downloads and caches
MODELS = "models"
TIKTOKEN_CACHE = "cache/tiktoken"
KINGFISHER = "kingfisher"

# Written or read by hooks
HOOKS = "hooks"
HOOK_SETTINGS = "hooks/settings"
HOOK_ERROR_LOG = "hooks/errors.log"
HOOK_RUN_LOG = "hooks/run.log"
LAST_EVENT = "hooks/last-{client}"
TEAM_RELATIONS = "hooks/team-relations"
MIGRATION_STARTED = "hooks/migration-started"
BRIEFS = "hooks/briefs"
UNTOLD = "hooks/untold"
GRANTS = "hooks/grants"
REFUSED = "hooks/refused"

# One file for each session
MEMOS = "hooks/memos"
PROGRESS = "hooks/progress"
SENT_BACK = "hooks/sent-back"
SHOWN = "hooks/shown"
STATED = f"{HOOKS}/stated"
WAITING = "hooks/waiting"
