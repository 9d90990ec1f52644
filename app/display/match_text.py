"""Games and verdicts in words."""

_GAMES = {
    "cs16": "Counter-Strike 1.6",
    "css": "Counter-Strike: Source",
    "csgo": "Counter-Strike: Global Offensive",
    "cs2": "Counter-Strike 2",
    "tf2": "Team Fortress 2",
    "half-life": "a Half-Life game",
    "quake3": "Quake 3",
    "openarena": "OpenArena",
    "urbanterror": "Urban Terror",
    "frostbite": "Battlefield 3 or Venice Unleashed",
    "ut99": "Unreal Tournament 99",
}


def game_name(game: str | None) -> str:
    return _GAMES.get(game or "", game or "sent as commands")


def verdict_counts(counts: dict[str, int]) -> str | None:
    if sum(counts.values()) == 1:
        return next(iter(counts))
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or None
