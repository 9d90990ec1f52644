"""Copies of a session's state in the log, so that opening or seeking folds only a short tail."""
