"""Folds: events in, state and views out. They never refuse and never write."""
