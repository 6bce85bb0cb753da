"""The hook that clients call on each event. Start-up time rules here: heavy modules are imported where needed."""
