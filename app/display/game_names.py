"""The names that people know the games by."""

_GAMES = {
    "cs16": "Counter-Strike 1.6",
    "css": "Counter-Strike: Source",
    "csgo": "Counter-Strike: Global Offensive",
    "cs2": "Counter-Strike 2",
    "tf2": "Team Fortress 2",
    "czero": "Counter-Strike: Condition Zero",
    "tfc": "Team Fortress Classic",
    "tf2c": "Team Fortress 2 Classic",
    "openfortress": "Open Fortress",
    "ff": "Fortress Forever",
    "dod": "Day of Defeat",
    "dods": "Day of Defeat: Source",
    "hldm": "Half-Life Deathmatch",
    "hl2dm": "Half-Life 2: Deathmatch",
    "opfor": "Half-Life: Opposing Force",
    "dmc": "Deathmatch Classic",
    "ricochet": "Ricochet",
    "svencoop": "Sven Co-op",
    "ns": "Natural Selection",
    "l4d": "Left 4 Dead",
    "l4d2": "Left 4 Dead 2",
    "insurgency": "Insurgency",
    "doi": "Day of Infamy",
    "gmod": "Garry's Mod",
    "alienswarm": "Alien Swarm",
    "half-life": "a Half-Life game",
    "quake3": "Quake 3",
    "openarena": "OpenArena",
    "urbanterror": "Urban Terror",
    "jedi_academy": "Jedi Academy",
    "jedi_outcast": "Jedi Outcast",
    "jedi_knight": "Jedi Academy or Jedi Outcast",
    "enemy_territory": "Wolfenstein: Enemy Territory",
    "rtcw": "Return to Castle Wolfenstein",
    "wolfenstein": "a Wolfenstein game",
    "tremulous": "Tremulous",
    "smokin_guns": "Smokin' Guns",
    "world_of_padman": "World of Padman",
    "elite_force": "Elite Force",
    "sof2": "Soldier of Fortune 2",
    "quake_live": "Quake Live",
    "id_tech3": "a game on the Quake 3 engine",
    "frostbite": "Battlefield 3 or Venice Unleashed",
    "ut99": "Unreal Tournament 99",
    "tactical_ops": "Tactical Ops",
}


def game_name(game: str | None) -> str:
    return _GAMES.get(game or "", game or "sent as commands")


def game_called(typed: str | None) -> str | None:
    """The id of a game, from that or from its name, in any letter case."""
    wanted = (typed or "").strip().casefold()
    return next((game for game, name in _GAMES.items() if name.casefold() == wanted), wanted or None)
