from consolidator.extract.facts import resumed as resumed  # TEMPORARY: use extract.facts
