"""Checks: the rules that the hook applies to an agent's calls. Hooks import all of it but `lines` and `holds`."""
