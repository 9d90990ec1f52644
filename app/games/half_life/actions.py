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
)
from matchlog.games.half_life import grammar
from matchlog.games.half_life.counter_strike import CounterStrike, placed_kill
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players
from matchlog.games.half_life.readings import Reading
from matchlog.games.half_life.team_fortress import TeamFortress, fortress_kill
from matchlog.games.half_life.titles import Titles
from matchlog.games.half_life.tokens import Token
from matchlog.games.recorder import Recorder

_FULL_HEALTH = 100
_ASSIST_DAMAGE = 25
_MOST_REPEATS = 4096
_AUDIENCES = {"say": "all", "say_team": "team"}


class Actions:
    """Each handler says whether it understood the line."""

    def __init__(self, out: Recorder, memory: HalfLifeMemory, players: Players, titles: Titles) -> None:
        self._out = out
        self._memory = memory
        self._players = players
        self._titles = titles
        self._fortress = TeamFortress(out, memory, players)
        self.counter_strike = CounterStrike(out, memory, players)
        self.repeats: dict[str, Callable[[], bool]] = {}
        """What to do for a line that was seen before. Most shots, hits and ignored lines were."""
        self._handlers: dict[str, Callable[[Reading], bool]] = {
            "attacked": self._attacked,
            "killed": self._killed,
            "committed": self._suicide,
            "was": self._bombed,
            **dict.fromkeys(("assisted", "flash-assisted"), self._assisted),
            **dict.fromkeys(_AUDIENCES, self._said),
            **dict.fromkeys(("connected", "entered"), self._arrived),
            "disconnected": self._disconnected,
            "joined": self._joined_team,
            "switched": self._switched,
            "changed": self._changed,
        }

    def read(self, body: str, line: Reading) -> bool:
        verb = line.verb
        if line.who.is_console and verb not in _AUDIENCES:
            return True
        if handler := self._handlers.get(verb):
            known = handler(line)
        else:
            if verb == "triggered":
                action = self._fortress.stated_fact(line) or self._triggered(line)
            else:
                action = (
                    self.counter_strike.other_verb(line)
                    or self._fortress.other_verb(line)
                    or _other_verb(line)
                )
            # Which of several readings holds depends on who is connected at the time.
            if line.is_sole:
                self._remember(body, action)
            known = action()
        if self._titles.is_in_doubt:
            self._titles.note_line(f"{verb} {line.rest}")
        return known

    def ignore(self, body: str) -> bool:
        self._remember(body, _ignore)
        return True

    def _remember(self, body: str, action: Callable[[], bool]) -> None:
        if len(self.repeats) >= _MOST_REPEATS:
            self.repeats.clear()
        self.repeats[body] = action

    def _number(self, who: Token) -> int:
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

    def _killed(self, line: Reading) -> bool:
        if line.other is None or (found := grammar.KILL.match(line.rest)) is None:
            return line.rest.startswith("other ")
        if line.position:
            self._titles.narrow("csgo")
        killer, victim = self._number(line.who), self._number(line.other)
        weapon, notes = found.groups()
        if '"feign_death"' in notes:
            self._memory.feigned = victim
            self._out.emit(DeathFeigned(killer, victim, weapon))
        elif "(customkill " in notes or "(attacker_position " in notes:
            self._die(fortress_kill(killer, victim, weapon, notes))
        elif line.position:
            self._die(placed_kill(line, killer, victim, weapon, notes))
        else:
            self._die(PlayerKilled(killer, victim, weapon, "headshot" in notes))
        return True

    def _suicide(self, line: Reading) -> bool:
        if found := grammar.WEAPON.match(line.rest):
            victim = self._number(line.who)
            # CS2 follows a death by the bomb with a suicide line for the same death.
            bombed_ms = self._memory.bombed.pop(victim, None)
            if bombed_ms is None or self._out.at_ms - bombed_ms > 1000:
                self._die(PlayerKilled(victim, victim, found[1]))
        return found is not None

    def _bombed(self, line: Reading) -> bool:
        if not line.rest.startswith("killed by the bomb"):
            return False
        victim = self._number(line.who)
        self._memory.bombed[victim] = self._out.at_ms
        self._die(PlayerKilled(None, victim, cause="bomb"))
        return True

    def _attacked(self, line: Reading) -> bool:
        who, other = line.who, line.other
        if other is None or (found := grammar.ATTACK.match(line.rest)) is None:
            return grammar.UNCOUNTED_ATTACK.match(line.rest) is not None
        acting = self._players.acting
        attacker = acting(who).number
        # When a CS2 player hurts themselves, the second id can be stray bytes.
        victim = attacker if other.userid == who.userid and other.name == who.name else acting(other).number
        weapon, damage_text, health_text, hit_group = found.groups()
        memory = self._memory
        logged = lost = int(damage_text)
        if (health := int(health_text)) <= 0:
            health = 0
            lost = min(logged, memory.health.get(victim, _FULL_HEALTH))
        memory.health[victim] = health
        hurt_by = memory.hurt_by.setdefault(victim, {})
        hurt_by[attacker] = hurt_by.get(attacker, 0) + lost
        if hit_group in ("generic", "GENERIC"):
            hit_group = None
        self._out.emit(PlayerDamaged(attacker, victim, lost, weapon, logged - lost, health, (), hit_group))
        return True

    def _assisted(self, line: Reading) -> bool:
        if line.other is None or not line.rest.startswith("killing PLAYER"):
            return False
        flash = line.verb == "flash-assisted"
        self._out.emit(KillAssisted(self._number(line.who), self._number(line.other), flash))
        return True

    def _triggered(self, line: Reading) -> Callable[[], bool]:
        """Games, maps and plugins have hundreds of triggers, and few of them bear on a result."""
        who, rest = line.who, line.rest
        if (found := grammar.TRIGGER.match(rest)) is None:
            return _refuse
        name = found[1]
        if action := self._fortress.triggered(name, line):
            return action
        if name == "kill assist":
            return partial(self._kill_assist, who, line.other) if line.other else _refuse
        if name in ("matchpause", "matchunpause"):
            return partial(self._pause, who, name == "matchpause")
        flag = grammar.TF2_FLAG.search(rest) if name == "flagevent" else None
        if objective := grammar.TF2_FLAG_OBJECTIVES[flag[1]] if flag else grammar.OBJECTIVES.get(name):
            return partial(self._objective, who, objective)
        return _refuse if name == "flagevent" else _ignore

    def _kill_assist(self, who: Token, against: Token) -> bool:
        player, victim = self._number(who), self._number(against)
        if victim != self._memory.feigned:
            self._out.emit(KillAssisted(player, victim))
        return True

    def _pause(self, who: Token, pausing: bool) -> bool:
        member = self._players.acting(who)
        self._out.emit(MatchPaused("pause", member.team, member.number) if pausing else MatchResumed())
        return True

    def _objective(self, who: Token, objective: str) -> bool:
        member, capture = self._players.acting(who), objective == "flag_captured"
        if capture:
            self._memory.captured_ms = self._out.at_ms
        self._out.emit(ObjectiveReached(objective, member.team, (member.number,), capture))
        return True

    def _said(self, line: Reading) -> bool:
        if not line.rest.startswith('"'):
            return False
        text = line.rest[1:].rstrip(" ").removesuffix(" (dead)").removesuffix('"')
        member = None if line.who.is_console else self._players.acting(line.who)
        # Text that could end a player may do so in a form that is not known here.
        has_one_reading = line.is_sole and '>"' not in text
        certain = has_one_reading and member is not None and member.account == line.who.account
        self._out.chat(member, text, _AUDIENCES[line.verb], certain)
        return True

    def _arrived(self, line: Reading) -> bool:
        self._players.arrive(line.who, connecting=line.verb == "connected")
        return True

    def _disconnected(self, line: Reading) -> bool:
        self._players.leave(line.who, line.rest)
        return True

    def _joined_team(self, line: Reading) -> bool:
        if found := grammar.JOINED_TEAM.match(line.rest):
            self._players.switch(line.who, grammar.team(found[1]))
        return found is not None

    def _switched(self, line: Reading) -> bool:
        if found := grammar.SWITCHED.match(line.rest):
            self._titles.narrow("csgo")
            self._players.switch(line.who, grammar.team(found[2]), old_team=grammar.team(found[1]))
        return found is not None

    def _changed(self, line: Reading) -> bool:
        if found := grammar.NEW_NAME.match(line.rest):
            self._players.rename(self._players.acting(line.who), found[1])
        elif line.rest.startswith("role to "):
            # Often a player's only line before the round starts.
            self._players.acting(line.who)
            self._fortress.take_role(line)
        else:
            return False
        return True


def _other_verb(line: Reading) -> Callable[[], bool]:
    """A plugin's own verb is followed by notes alone, where a damaged kill would have its victim."""
    is_known = line.verb in grammar.IGNORED_VERBS or line.verb.startswith("sv_throw_")
    return _ignore if is_known or grammar.NOTES.fullmatch(line.rest) else _refuse


def _refuse() -> bool:
    return False


def _ignore() -> bool:
    return True
