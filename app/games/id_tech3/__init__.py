"""Quake 3, OpenArena, Urban Terror and the other games that write the same log."""
