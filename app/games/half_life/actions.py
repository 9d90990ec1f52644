"""Lines that start with a player."""

from collections.abc import Callable
from functools import partial

from matchlog.engine.events.matches import MatchPaused, MatchResumed
from matchlog.engine.events.play import (
    DeathFeigned,
    KillAssisted,
    ObjectiveReached,
    PlayerDamaged,
    PlayerKilled,
    ShotFired,
    ShotHit,
)
from matchlog.games.half_life import grammar
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players, parse
from matchlog.games.recorder import Recorder

_FULL_HEALTH = 100
_ASSIST_DAMAGE = 25
_MOST_REPEATS = 4096
_SHOTS: dict[str, type[ShotFired | ShotHit]] = {"shot_fired": ShotFired, "shot_hit": ShotHit}


class Actions:
    """Each handler takes the player and what follows the verb."""

    def __init__(
        self, out: Recorder, memory: HalfLifeMemory, players: Players, narrow_game: Callable[[str], None]
    ) -> None:
        self._out = out
        self._memory = memory
        self._players = players
        self._narrow_game = narrow_game
        self.repeats: dict[str, Callable[[], bool]] = {}
        """What to do for a line that was seen before. Most shots, hits and ignored lines were."""
        self._handlers: dict[str, Callable[[str, str], bool]] = {
            "attacked": self._attacked,
            "killed": self._killed,
            "committed": self._suicide,
            "was": self._bombed,
            "assisted": lambda who, rest: self._assisted(who, rest, flash=False),
            "flash-assisted": lambda who, rest: self._assisted(who, rest, flash=True),
            "say": lambda who, rest: self._said(who, rest, "all"),
            "say_team": lambda who, rest: self._said(who, rest, "team"),
            "connected": lambda who, rest: self._arrived(who, connecting=True),
            "entered": lambda who, rest: self._arrived(who, connecting=False),
            "disconnected": self._disconnected,
            "joined": self._joined_team,
            "switched": self._switched,
            "changed": self._changed,
        }

    def read(self, body: str, who: str, verb: str, rest: str) -> bool:
        if verb == "triggered":
            action = self._triggered(who, rest)
        elif handler := self._handlers.get(verb):
            return handler(who, rest)
        elif verb in grammar.IGNORED_VERBS or verb.startswith("sv_throw_"):
            action = _ignore
        else:
            return False
        if len(self.repeats) >= _MOST_REPEATS:
            self.repeats.clear()
        self.repeats[body] = action
        return action()

    def _number(self, who: str) -> int:
        return self._players.acting(who).number

    def _die(self, event: PlayerKilled) -> None:
        self._memory.health.pop(event.victim, None)
        self._memory.played, self._memory.feigned = True, None
        self._out.emit(event)
        hurt_by = self._memory.hurt_by.pop(event.victim, {})
        if self._memory.game == "cs2" and event.killer == event.victim:
            hurt_by.pop(event.victim, None)
            helper = max(hurt_by, key=hurt_by.__getitem__, default=None)
            if helper is not None and hurt_by[helper] > _ASSIST_DAMAGE:
                self._out.emit(KillAssisted(helper, event.victim, inferred=True))

    def _killed(self, who: str, rest: str) -> bool:
        if rest.startswith("other "):
            return True
        if (found := grammar.KILL.match(rest)) is None:
            return False
        if '>" [' in rest:
            self._narrow_game("csgo")
        killer, victim, weapon, notes = self._number(who), self._number(found[1]), found[2], found[3]
        if '"feign_death"' in notes:
            self._memory.feigned = victim
            self._out.emit(DeathFeigned(killer, victim, weapon))
        else:
            self._die(PlayerKilled(killer, victim, weapon, "headshot" in notes))
        return True

    def _suicide(self, who: str, rest: str) -> bool:
        if found := grammar.WEAPON.match(rest):
            victim = self._number(who)
            # CS2 follows a death by the bomb with a suicide line for the same death.
            bombed_ms = self._memory.bombed.pop(victim, None)
            if bombed_ms is None or self._out.at_ms - bombed_ms > 1000:
                self._die(PlayerKilled(victim, victim, found[1]))
        return found is not None

    def _bombed(self, who: str, rest: str) -> bool:
        if not rest.startswith("killed by the bomb"):
            return False
        victim = self._number(who)
        self._memory.bombed[victim] = self._out.at_ms
        self._die(PlayerKilled(None, victim, cause="bomb"))
        return True

    def _attacked(self, who: str, rest: str) -> bool:
        if (found := grammar.ATTACK.match(rest)) is None:
            return rest.startswith("other ")
        attacker = self._number(who)
        # When a CS2 player hurts themselves, the second id can be stray bytes.
        victim = attacker if parse(found[1])[:2] == parse(who)[:2] else self._number(found[1])
        logged, health = int(found[3]), max(int(found[4]), 0)
        lost = logged if health else min(logged, self._memory.health.get(victim, _FULL_HEALTH))
        self._memory.health[victim] = health
        hurt_by = self._memory.hurt_by.setdefault(victim, {})
        hurt_by[attacker] = hurt_by.get(attacker, 0) + lost
        self._out.emit(PlayerDamaged(attacker, victim, lost, found[2], logged - lost, health))
        return True

    def _assisted(self, who: str, rest: str, flash: bool) -> bool:
        if found := grammar.ASSIST.match(rest):
            self._out.emit(KillAssisted(self._number(who), self._number(found[1]), flash))
        return found is not None

    def _triggered(self, who: str, rest: str) -> Callable[[], bool]:
        if (found := grammar.TRIGGER.match(rest)) is None:
            return lambda: False
        name, against = found.groups()
        if name in grammar.IGNORED_PLAYER_TRIGGERS:
            return _ignore
        if name in _SHOTS:
            return partial(self._shot, _SHOTS[name], who, _weapon(rest))
        if name == "damage" and (amounts := grammar.TF2_DAMAGE.match(rest, found.end())):
            logged, lost = int(amounts[1]), int(amounts[2] or amounts[1])
            return partial(self._damaged, who, against, lost, _weapon(rest), max(logged - lost, 0))
        return partial(self._other_trigger, who, name, against, rest)

    def _shot(self, kind: type[ShotFired | ShotHit], who: str, weapon: str | None) -> bool:
        self._out.emit(kind(self._players.acting(who).number, weapon))
        return True

    def _damaged(self, who: str, against: str | None, lost: int, weapon: str | None, overkill: int) -> bool:
        acting = self._players.acting
        attacker, victim = acting(who).number, acting(against).number if against else None
        self._out.emit(PlayerDamaged(attacker, victim, lost, weapon, overkill))
        return True

    def _other_trigger(self, who: str, name: str, against: str | None, rest: str) -> bool:
        out = self._out
        if name == "kill assist" and against:
            player, victim = self._number(who), self._number(against)
            if victim != self._memory.feigned:
                out.emit(KillAssisted(player, victim))
        elif name in ("matchpause", "matchunpause"):
            member = self._players.acting(who)
            out.emit(
                MatchPaused("pause", member.team, member.number) if name == "matchpause" else MatchResumed()
            )
        else:
            return self._objective(who, name, rest)
        return True

    def _objective(self, who: str, name: str, rest: str) -> bool:
        flag = grammar.TF2_FLAG.search(rest) if name == "flagevent" else None
        objective = grammar.TF2_FLAG_OBJECTIVES[flag[1]] if flag else grammar.OBJECTIVES.get(name)
        if objective:
            member, capture = self._players.acting(who), objective == "flag_captured"
            if capture:
                self._memory.captured_ms = self._out.at_ms
            self._out.emit(ObjectiveReached(objective, member.team, (member.number,), capture))
        return objective is not None

    def _said(self, who: str, rest: str, audience: str) -> bool:
        if found := grammar.SAID.fullmatch(rest):
            self._out.chat(
                None if parse(who).id == "Console" else self._players.acting(who), found[1], audience
            )
        return found is not None

    def _arrived(self, who: str, connecting: bool) -> bool:
        self._players.arrive(who, connecting)
        return True

    def _disconnected(self, who: str, rest: str) -> bool:
        self._players.leave(who, rest)
        return True

    def _joined_team(self, who: str, rest: str) -> bool:
        if found := grammar.JOINED_TEAM.match(rest):
            self._players.switch(who, grammar.team(found[1]))
        return found is not None

    def _switched(self, who: str, rest: str) -> bool:
        if found := grammar.SWITCHED.match(rest):
            self._narrow_game("csgo")
            self._players.switch(who, grammar.team(found[1]))
        return found is not None

    def _changed(self, who: str, rest: str) -> bool:
        if found := grammar.NEW_NAME.match(rest):
            self._out.rename(self._players.acting(who), found[1])
        elif rest.startswith("role to "):
            # Often a player's only line before the round starts.
            self._players.acting(who)
        else:
            return False
        return True


def _ignore() -> bool:
    return True


def _weapon(rest: str) -> str | None:
    found = grammar.TF2_WEAPON.search(rest)
    return found[1] if found else None
