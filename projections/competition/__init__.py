"""Tournaments as they stand: games, brackets, tables and places."""
