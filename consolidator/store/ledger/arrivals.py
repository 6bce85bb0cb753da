"""Asks whether the user's prompts still reach the ledger."""

from consolidator.store.db.database import Connection, column

_HAS_PROMPT = """
SELECT EXISTS (SELECT 1 FROM observations WHERE session = answered AND kind IN ('prompt', 'reply') AND kind = 'prompt')
FROM (
    SELECT id AS answered FROM sessions WHERE agent = ?
    AND EXISTS (SELECT 1 FROM observations
                WHERE session = sessions.id AND kind IN ('prompt', 'reply') AND kind = 'reply')
    ORDER BY (SELECT max(time) FROM observations WHERE session = sessions.id) DESC LIMIT ?
)"""  # the seemingly needless `IN` lets SQLite use the index of messages


def prompts_have_stopped(db: Connection, agent: str, sessions: int) -> bool:
    """Whether none has a prompt, of that many latest sessions in which the agent replied."""
    found = column(db, _HAS_PROMPT, agent, sessions)
    return len(found) == sessions and not any(found)
