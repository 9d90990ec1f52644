"""Readers that turn each family of server logs into the same game-neutral events."""
