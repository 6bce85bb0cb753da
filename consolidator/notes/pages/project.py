# TEMPORARY: use notes.pages.decision
from consolidator.notes.pages.decision import stated_decision_page as stated_decision_page
