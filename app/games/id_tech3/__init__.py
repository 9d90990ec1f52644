"""Quake 3, OpenArena and Urban Terror."""
