"""Each player's figures in the current match, and the server's claims about them."""

from matchlog.engine.events.matches import FiguresClaimed, ScoreReported
from matchlog.engine.events.play import (
    KillAssisted,
    ObjectiveReached,
    PlayerDamaged,
    PlayerKilled,
    ScoreReset,
    ScoreRestored,
)
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.matches.course import Course
from matchlog.projections.matches.frags import count_frag
from matchlog.projections.matches.model import Attempt, Difference, Match, Tally
from matchlog.projections.roster import Roster, is_side


def figures_of(match: Match, player: int) -> dict[str, int | None]:
    """By the game's own conventions. A figure that its log cannot support is None."""
    rules, attempt = match.rules, match.attempt
    tally = attempt.tallies.get(player) or Tally()
    no_teams = rules.free_for_all
    has_headshots = rules.logs_headshots or attempt.has_headshots
    return {
        "kills": tally.kills + no_teams * tally.team_kills,
        "deaths": tally.killed + rules.suicides_are_deaths * tally.suicides + tally.bomb_deaths,
        "suicides": tally.suicides,
        "team_kills": 0 if no_teams else tally.team_kills,
        "assists": tally.assists + no_teams * tally.team_assists if rules.logs_assists else None,
        "damage": tally.damage + no_teams * tally.team_damage if attempt.has_damage else None,
        "headshots": tally.headshots + no_teams * tally.team_headshots if has_headshots else None,
        "score": tally.frags if rules.frag_score else attempt.reported_scores.get(player),
    }


class Figures(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._course = state[Course]

    def _counting(self, *players: int | None) -> Attempt | None:
        match = self._course.current
        return match.attempt if match.is_counting(players) else None

    def _friendly(self, player: int | None, victim: int | None) -> bool:
        if player is None or victim is None or player == victim:
            return False
        if (match := self._course.current).is_fight:
            return match.entrants[player].team == match.entrants[victim].team
        team = self._roster.member(player).team
        return team == self._roster.member(victim).team and is_side(team)

    @handles(PlayerKilled)
    def _kill(self, event: PlayerKilled) -> None:
        if not (match := self._course.current).is_counting((event.killer, event.victim)):
            return
        attempt, friendly = match.attempt, self._friendly(event.killer, event.victim)
        if match.rules.frag_score:
            count_frag(match, self._roster, event, friendly)
        if event.cause and not match.rules.is_death(event.cause):
            return
        victim = attempt.tally(event.victim)
        attempt.played = True
        if event.cause == "bomb":
            victim.bomb_deaths += 1
        elif event.killer is None or event.killer == event.victim:
            victim.suicides += 1
        else:
            victim.killed += 1
            killer = attempt.tally(event.killer)
            attempt.has_headshots |= event.headshot
            if friendly:
                killer.team_kills += 1
                killer.team_headshots += event.headshot
                attempt.team_kills.append((self._course.place(event), event))
            else:
                killer.kills += 1
                killer.headshots += event.headshot

    @handles(KillAssisted)
    def _assist(self, event: KillAssisted) -> None:
        if attempt := self._counting(event.player, event.victim):
            if self._friendly(event.player, event.victim):
                attempt.tally(event.player).team_assists += 1
            else:
                attempt.tally(event.player).assists += 1

    @handles(PlayerDamaged)
    def _damage(self, event: PlayerDamaged) -> None:
        if (attempt := self._counting(event.attacker, event.victim)) and event.attacker != event.victim:
            attempt.has_damage = True
            if self._friendly(event.attacker, event.victim):
                attempt.tally(event.attacker).team_damage += event.damage
            else:
                attempt.tally(event.attacker).damage += event.damage

    @handles(ObjectiveReached)
    def _capture(self, event: ObjectiveReached) -> None:
        if (attempt := self._counting()) and event.capture and event.team:
            attempt.captures[event.team] += 1
            attempt.played = True

    @handles(ScoreReset)
    def _reset_score(self, event: ScoreReset) -> None:
        if (attempt := self._counting()) and (tally := attempt.tallies.get(event.player)):
            tally.shelved_frags = tally.frags - event.score or tally.shelved_frags
            tally.frags = event.score

    @handles(ScoreRestored)
    def _restore_score(self, event: ScoreRestored) -> None:
        if (attempt := self._counting()) and (tally := attempt.tallies.get(event.player)):
            tally.frags, tally.shelved_frags = tally.frags + tally.shelved_frags, 0

    @handles(ScoreReported)
    def _report_score(self, event: ScoreReported) -> None:
        self._course.current.attempt.reported_scores[event.player] = event.score

    @handles(FiguresClaimed)
    def _compare(self, event: FiguresClaimed) -> None:
        match = self._course.current
        attempt, ours = match.attempt, figures_of(match, event.player)
        attempt.claims.setdefault(event.player, {}).update(event.figures)
        for figure, claimed in event.figures.items():
            key, recounted = (event.player, figure), ours.get(figure)
            if recounted is None or recounted == claimed:
                attempt.differences.pop(key, None)
                continue
            known = attempt.differences.get(key)
            if known is None or known.claimed - known.recounted != claimed - recounted:
                attempt.differences[key] = Difference(self._course.place(event), claimed, recounted)
