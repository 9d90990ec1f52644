"""Lines about the match as a whole: maps, rounds, teams, scores and pauses."""

import re
from collections.abc import Callable

from matchlog.engine.events.matches import AdminActed, MatchPaused, MatchResumed
from matchlog.engine.events.play import ObjectiveReached
from matchlog.games.half_life import grammar
from matchlog.games.half_life.admin import plain_number
from matchlog.games.half_life.cappers import cappers
from matchlog.games.half_life.flow import Flow
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players
from matchlog.games.recorder import Recorder
from matchlog.projections.matches.conventions import PLAY_SETTINGS, Scoring, conventions

_WORLD = re.compile(r'World triggered "([^"]{1,80})"(?: (?:on|reason) "([^"]{0,200})")?', re.ASCII)
_CS_SCORE = re.compile(r'\(CT "(\d{1,9})"\) \(T "(\d{1,9})"\)', re.ASCII)
_WINNER = re.compile(r'\(winner "(\w{1,40})"\)', re.ASCII)
_BEARS_ON_THE_SCORE = re.compile(r"(?i)round|match|game|win|draw|score|captur|SFUI|\((?:CT|T) ")
_MAP_NOTE = re.compile(r'\(map "([^"]{1,200})"\)')
_SECONDS = re.compile(r'\(seconds "(\d{1,7}(?:\.\d{1,9})?)"\)', re.ASCII)
_TEAM_TRIGGER = re.compile(r'Team "([^"]{1,40})" triggered "([^"]{1,80})"', re.ASCII)
_TEAM_SCORE = re.compile(r'Team "([^"]{1,40})" (scored|current score|final score) "(-?\d{1,9})"', re.ASCII)
_TEAM_NAME = re.compile(
    r'(?:MatchStatus: )?Team (?:playing "(CT|TERRORIST)": ?(.*)|"(CT|TERRORIST)" is unset\.?)', re.ASCII
)
_STATUS = re.compile(
    r'MatchStatus: Score: (\d{1,9}):(\d{1,9}) on map "([^"]{0,200})" RoundsPlayed: (-?\d+)', re.ASCII
)
_GAME_OVER = re.compile(
    r"Game Over: (\w{1,40}) (?:\S* )?(\S{1,200}) score (\d{1,9}):(\d{1,9}) after ", re.ASCII
)
_MAP = re.compile(r'(Loading|Started) map "([^"]{1,200})"', re.ASCII)
_PAUSE = re.compile(r"Match pause is (enabled|disabled)(?: - (\w+))?", re.ASCII)
_IGNORED_WORLD_TRIGGERS = frozenset(
    """
    Round_Setup_End Round_Overtime Round_SuddenDeath Mini_Round_Start Mini_Round_Length killlocation
    Intermission_Win_Limit Intermission_Time_Limit Round_Officially_Ended Round_Freeze_End
    """.split()
)
_CVAR = re.compile(r'(?:(server_cvar:|Server cvar) )?"(\w{1,80})" (?:= )?"(.*)"', re.ASCII)
_FREE_FOR_ALL_SETTINGS = ("mp_teammates_are_enemies", "mp_freeforall")
_PAUSES = {
    "TimeOutCTs": ("timeout", "CT"),
    "TimeOutTs": ("timeout", "TERRORIST"),
    "mp_halftime_pausematch": ("halftime", None),
}


class MatchLines:
    """Each handler says whether it understood the line."""

    def __init__(
        self,
        out: Recorder,
        memory: HalfLifeMemory,
        flow: Flow,
        players: Players,
        narrow_game: Callable[[str], None],
    ) -> None:
        self._out = out
        self._memory = memory
        self._flow = flow
        self._players = players
        self._narrow_game = narrow_game
        self.by_first_word: dict[str, Callable[[str], bool]] = {
            "World": self._world,
            "Team": self._team,
            "MatchStatus:": self._status,
            "Match": self._pause,
            "Game": self._game_over,
            "Starting": self._freeze,
            "Loading": self._map,
            "Started": self._map,
            "Server": self.setting,
            "server_cvar:": self.setting,
        }

    def _map(self, body: str) -> bool:
        if found := _MAP.match(body):
            self._flow.load_map(found[2], loading=found[1] == "Loading")
        return found is not None

    def _world(self, body: str) -> bool:
        if (found := _WORLD.match(body)) is None:
            return False
        flow, detail = self._flow, found[2]
        notes = body[found.end() :].lstrip()
        match name := found[1].removeprefix("SFUI_Notice_"):
            case "Round_Start":
                flow.start_round()
            case "Round_End" | "Round_Length":
                flow.close_round()
            case "Round_Draw" | "Round_Stalemate":
                flow.draw_round(_cs_score(notes))
            case "Round_Win" if winner := _WINNER.match(notes):
                self._narrow_game("tf2")
                flow.win_round(grammar.team(winner[1]), None)
            case "Match_Start":
                self._narrow_game("csgo")
                flow.begin(detail)
            case "Match_Reloaded":
                flow.reload(detail)
            case "Game_Commencing" | "Match_Begins_Now":
                flow.commence()
            case "Warmup_Start":
                flow.warm_up()
            case "Warmup_End":
                flow.end_warmup()
            case "Game_Over":
                flow.end(None, detail)
            case "Round_Setup_Begin" | "Mini_Round_Selected":
                flow.describe(self._memory.map, "attack_defend")
            case "Mini_Round_Win":
                self._memory.stage_won = True
            case "Game_Paused" | "Cease_Fire":
                self._out.emit(MatchPaused())
            case "Game_Unpaused" | "Resume_Fire":
                self._out.emit(MatchResumed())
            case "Pause_Length" if seconds := _SECONDS.match(notes):
                self._out.emit(MatchResumed(round(1000 * float(seconds[1]))))
            case "CTs_Surrender" | "Terrorists_Surrender":
                flow.win_round(None, name, _cs_score(notes))
            case "meta_data":
                if noted := _MAP_NOTE.match(notes):
                    flow.describe(noted[1], self._memory.mode)
            case _ if name.startswith(("Restart_Round", "Round_Restart")):
                flow.expect_restart()
            case _:
                return name in _IGNORED_WORLD_TRIGGERS or self._is_harmless(name, notes)
        return True

    def _is_harmless(self, name: str, notes: str) -> bool:
        """Mods have hundreds of triggers. One that may bear on a recounted score must be reported."""
        if conventions(self._memory.game, None).scoring is Scoring.UNSUPPORTED:
            return True
        return not _BEARS_ON_THE_SCORE.search(f"{name} {notes}") and notes[-1:] in ("", ")", '"')

    def _team(self, body: str) -> bool:
        if (found := _TEAM_SCORE.match(body)) and (team := grammar.team(found[1])):
            memory = self._memory
            if memory.game == "cs16" and memory.awaits_round_end and memory.won_ms == self._out.at_ms:
                # CS 1.6 writes nothing between a round's winner and its end.
                self._narrow_game("css")
            self._flow.team_score(team, found[2], int(found[3]))
            return True
        if (found := _TEAM_TRIGGER.match(body)) is None:
            return self._team_name(body)
        team, name = grammar.team(found[1]), found[2]
        # A note can hold a player's name, so a score counts only as the first note.
        notes = body[found.end() :].lstrip()
        if score := _cs_score(notes):
            self._narrow_game("csgo" if name.startswith("SFUI_") else "cs16")
            self._flow.win_round(team, name, score)
        elif name == "pointcaptured":
            players = cappers(body, self._players, self._out)
            self._memory.captured_ms = self._out.at_ms
            self._out.emit(ObjectiveReached("point_captured", team, players, capture=True))
        elif name.startswith("Intermission_"):
            self._flow.end_with_the_map()
        else:
            return self._is_harmless(name, notes)
        return True

    def _team_name(self, body: str) -> bool:
        if found := _TEAM_NAME.fullmatch(body):
            sides = self._flow.sides
            take = sides.repeat_name if body.startswith("MatchStatus:") else sides.name
            take(found[1] or found[3], (found[2] or "").strip())
        return found is not None

    def _status(self, body: str) -> bool:
        if (found := _STATUS.match(body)) is None:
            return self._team_name(body)
        if found[4] == "-1":
            self._flow.warm_up()
        else:
            if self._memory.map is None:
                self._flow.describe(found[3], self._memory.mode)
            score = {"CT": int(found[1]), "TERRORIST": int(found[2])}
            self._flow.reach_score(score)
            self._flow.sides.check_against(score)
        return True

    def _freeze(self, body: str) -> bool:
        if is_freeze := body.startswith("Starting Freeze period"):
            self._flow.prepare_round()
        return is_freeze

    def _game_over(self, body: str) -> bool:
        if found := _GAME_OVER.match(body):
            self._narrow_game("cs2" if f"{found[1]}  " in body else "csgo")
            self._flow.describe_at_the_end(found[2], found[1])
            self._flow.end({"CT": int(found[3]), "TERRORIST": int(found[4])}, None)
        return found is not None

    def setting(self, body: str) -> bool:
        """A change has a prefix. Without one, the line is part of the list written at each map's start."""
        if found := _CVAR.match(body):
            changed, name, value = found[1], found[2].lower(), found[3]
            if name in _FREE_FOR_ALL_SETTINGS:
                self._flow.set_free_for_all(value.lower() not in ("0", "false"))
            is_under_way = self._memory.played or self._memory.round_open or name == "sv_cheats"
            if changed and is_under_way and self._flow.live and name in PLAY_SETTINGS:
                self._out.emit(AdminActed(name, plain_number(value)))
        return found is not None

    def _pause(self, body: str) -> bool:
        if found := _PAUSE.match(body):
            kind, team = _PAUSES.get(found[2], ("pause", None))
            self._out.emit(MatchPaused(kind, team) if found[1] == "enabled" else MatchResumed())
        return found is not None


def _cs_score(notes: str) -> dict[str, int] | None:
    found = _CS_SCORE.match(notes)
    return {"CT": int(found[1]), "TERRORIST": int(found[2])} if found else None
