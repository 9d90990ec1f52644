"""How many rounds pass between round balances on a map."""

import re
from functools import lru_cache

from matchlog.engine.events.balancer_settings import BalancerSettings

# Insane Balancer's names, misspellings included, by what a Battlefield 3 server or a person calls them.
_MODES = {
    "conquestlarge0": "cl",
    "conquest_large": "cl",
    "conquestsmall0": "cs",
    "conquest_small": "cs",
    "rushlarge0": "rl",
    "rush_large": "rl",
    "squadrush0": "sr",
    "squad_rush": "sr",
    "teamdeathmatch0": "td",
    "team_deathmatch": "td",
}
_MAPS = {
    "mp_001": "grand_bazaar",
    "mp_003": "teheran_highway",
    "tehran_highway": "teheran_highway",
    "mp_007": "caspian_border",
    "mp_011": "seine_crossing",
    "mp_012": "operation_firestorm",
    "mp_013": "damavand_peak",
    "mp_017": "noshahar_canals",
    "noshahr_canals": "noshahar_canals",
    "mp_018": "kharg_island",
    "mp_subway": "operation_metro",
}
MAP_SETTINGS = sorted({f"{mode}_{name}" for mode in _MODES.values() for name in _MAPS.values()})


def interval_for(settings: BalancerSettings, mode: str | None, map_name: str | None) -> int:
    mode, map_name = _as_key(mode or ""), _as_key(map_name or "")
    intervals = {_as_key(key): interval for key, interval in settings.map_intervals.items()}
    own = intervals.get(f"{_MODES.get(mode, mode)}_{_MAPS.get(map_name, map_name)}")
    return own or intervals.get(map_name) or settings.round_interval


@lru_cache(maxsize=256)
def _as_key(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().lower())
