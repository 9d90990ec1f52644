"""Questions that are answered from a log, and that write nothing to it."""
