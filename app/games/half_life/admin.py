"""Admin actions that affect play.

These lines carry passwords, tokens and addresses, so only names from the lists here are recorded,
and of their arguments only a plain number.
"""

import re

from matchlog.engine.events.matches import AdminActed
from matchlog.games.half_life.players import Players
from matchlog.games.half_life.tokens import Token
from matchlog.games.recorder import Recorder
from matchlog.projections.matches.conventions import PLAY_SETTINGS

_COMMANDS = frozenset(
    """
    mp_restartgame mp_restartround sv_restart sv_restartround mp_tournament_restart mp_pause_match
    mp_unpause_match pause unpause mp_swapteams mp_switchteams mp_scrambleteams mp_warmup_start
    mp_warmup_end mp_forcewin endround mp_backup_restore_load_file timeout_ct_start timeout_terrorist_start
    bot_add bot_add_ct bot_add_t bot_kick
    """.split()
)
# Their arguments name players, files or addresses, so not even a number is kept.
_TARGETED = frozenset(
    """
    kick kickid banid banip addip changelevel map host_workshop_map exec sm_kick sm_ban sm_slay sm_slap
    sm_swap sm_map amx_kick amx_ban amx_slay amx_slap amx_map get5_loadmatch get5_loadbackup get5_endmatch
    get5_forcestart matchzy_loadmatch matchzy_loadbackup css_restore css_forcepause css_forceunpause
    """.split()
)
_PLUGIN_ACTIONS = {
    "started the match": "start_match",
    "paused the match": "pause",
    "unpaused the match": "unpause",
    "swapped teams": "swap_teams",
    "restored": "restore_round",
    "restarted": "restart_match",
    "cancelled the match": "cancel_match",
}

_RCON = re.compile(r'rcon from "[^"]*": command "(.*)"|Rcon: "rcon -?\d+ (?:"[^"]*"|\S+) (.*)" from "[^"]*"')
_QUOTED = re.compile(r'"([^"]*)"')
_NUMBER = re.compile(r"-?\d{1,6}(?:\.\d{1,6})?|true|false", re.ASCII)
_KICK = re.compile(r'(Kick|Ban|Banid): "')
_KICKED = re.compile(r'>" (?=was (?:kicked|banned))')
_KICKED_PLAINLY = re.compile(r'>" (?=was [a-z ]{6,30}(?:"[^"]*" by )?"[^"]*"(?: \(\w+ "[^"]*"\))?\s*$)')
_KICKER = re.compile(r' by "(.{0,200}?)"(?: \(\w+ "|\s*$)')
_FACEIT = re.compile(rf"\[FACEIT\] Admin \S+ ({'|'.join(_PLUGIN_ACTIONS)})")
_SOURCEMOD = re.compile(r'\[[\w/-]{1,80}\.smx\] "')
_ADMIN_END = re.compile(r'>" (changed map|\w+)( ")?')
_TARGET_END = re.compile(r'>"(?: \(\w+ "|\s*$)')
_SOURCEMOD_ACTIONS = {
    "kicked": "kick",
    "banned": "ban",
    "slayed": "slay",
    "slapped": "slap",
    "changed map": "map",
}


class Admin:
    def __init__(self, out: Recorder, players: Players) -> None:
        self._out = out
        self._players = players

    def rcon(self, body: str) -> bool:
        found = _RCON.match(body)
        script = (found[1] or found[2] or "") if found else ""
        if '"' in script:
            # A semicolon inside quotes, as in a message to the players, starts no command.
            script = _QUOTED.sub(lambda quoted: quoted[1].replace(";", ","), script)
        for command in script.split(";"):
            name, _, argument = command.strip().lower().partition(" ")
            if name in _TARGETED:
                self._out.emit(AdminActed(name))
            elif name in _COMMANDS or (name in PLAY_SETTINGS and argument):
                self._out.emit(AdminActed(name, plain_number(argument)))
        return True

    def kick(self, body: str) -> bool:
        if (found := _KICK.match(body)) is None:
            return False
        cuts = (self._players.cut(body, found.end(), ending) for ending in (_KICKED_PLAINLY, _KICKED))
        if (cut := next(filter(None, cuts), None)) is None:
            return False
        kicked, end = cut
        kicker = _KICKER.search(body, end.end())
        # A player can take the console's name.
        by = self._out.present_named(kicker[1]) if kicker and kicker[1] != "Console" else None
        action = "kick" if found[1] == "Kick" else "ban"
        self._out.emit(AdminActed(action, player=self._number(kicked), by=by.number if by else None))
        return True

    def plugin(self, body: str) -> bool:
        if found := _FACEIT.match(body):
            self._out.emit(AdminActed(_PLUGIN_ACTIONS[found[1]]))
        elif found := _SOURCEMOD.match(body):
            self._sourcemod(body, found.end())
        return found is not None

    def _sourcemod(self, body: str, start: int) -> None:
        if (cut := self._players.cut(body, start, _ADMIN_END)) is None:
            return
        admin, end = cut
        if action := _SOURCEMOD_ACTIONS.get(end[1]):
            target = self._players.cut(body, end.end(), _TARGET_END) if end[2] else None
            player = self._number(target[0]) if target else None
            self._out.emit(AdminActed(action, player=player, by=self._number(admin)))

    def _number(self, token: Token) -> int | None:
        member = None if token.is_console else self._players.named(token)
        return member.number if member else None


def plain_number(text: str) -> str | None:
    return text.strip() if _NUMBER.fullmatch(text.strip()) else None
