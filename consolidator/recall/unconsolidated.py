from consolidator.recall.brief import spooled_sessions as spooled_sessions  # TEMPORARY: use recall.brief
