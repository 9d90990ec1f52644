"""The databases that can hold a log."""
