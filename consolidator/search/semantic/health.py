from consolidator.search.semantic.model import health as health  # TEMPORARY: use search.semantic.model.health
