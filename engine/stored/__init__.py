"""Views across sessions, whose rows are kept in the log and can always be made again from its events."""
