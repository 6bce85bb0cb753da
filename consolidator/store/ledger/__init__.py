"""The tables that no note can restore: observations, and the record of work done on them."""
