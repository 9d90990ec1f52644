"""Game servers' logs and consoles. The names here are public, for adding a game to `watch`."""

from matchlog.games.adapter import Console, Game, Link, MoveRefused, PasswordRefused, Seat

__all__ = ["Console", "Game", "Link", "MoveRefused", "PasswordRefused", "Seat"]
