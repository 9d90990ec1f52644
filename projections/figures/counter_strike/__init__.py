"""The figures of Counter-Strike."""

GAMES = ("cs16", "czero", "css", "csgo", "cs2")
