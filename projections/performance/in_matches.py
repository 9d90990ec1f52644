"""What a match has that a level has not: a preset for its game, and each player's mean."""

from collections.abc import Iterator

from msgspec.structs import replace

from matchlog.engine.events.performance import PerformanceConfigured, PerformanceSettings, Preset
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved
from matchlog.engine.events.session import GameRecognised
from matchlog.engine.state import State, handles
from matchlog.projections.matches.figures import figures_of
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Tally
from matchlog.projections.performance.formulas import Facts
from matchlog.projections.performance.levels import LevelScores
from matchlog.projections.performance.means import Checkpoint, MatchScore, Mean
from matchlog.projections.performance.presets import preset_name, with_preset
from matchlog.projections.roster import Roster, is_spectator


class MatchScores(LevelScores):
    """The part of `Scores` that knows who plays in the match, under which variables, and for how long."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]
        self._match = self._history.current
        self._attempt = self._match.attempt
        self._playing: dict[int, None] = {}
        self.wanted_preset: Preset = "auto"
        self.chosen: tuple[str, ...] = ()
        self._preset: PerformanceSettings | None = None
        self.means: dict[int, Mean] = {}
        self._checkpoints: list[Checkpoint] = []
        self._earlier: dict[int, dict[int, MatchScore]] = {}
        """By the version at which the match last started, since its number can still change."""

    @property
    def game(self) -> str | None:
        return self._history.game

    def of_each_match(self) -> Iterator[tuple[int, dict[int, MatchScore]]]:
        """The number of each match, and its players' scores."""
        for match in self._history.listed():
            is_current = match.attempt is self._attempt
            yield (
                match.number,
                self._current() if is_current else self._earlier.get(match.attempt.start.version, {}),
            )

    def _current(self) -> dict[int, MatchScore]:
        return {
            player: MatchScore(self.facts[player], self._settings_of(player), self.means[player])
            for player in self._playing
        }

    def _running_settings(self, facts: Facts) -> PerformanceSettings:
        return self._preset if self._preset and facts.match else self.settings

    def _enter(self, player: int) -> Facts:
        if player not in self._playing:
            self._begin(player, Facts(self.state.now_ms, match=self._match.number))
            self._playing[player] = None
            self.means[player] = Mean()
            self._set_clock(player)
            self._count_deaths_and_assists(player, self.facts[player])
        return self._changing(player)

    def _count_deaths_and_assists(self, player: int, facts: Facts) -> None:
        """They are the scoreboard's own figures, so they follow its restarts and backups."""
        if self._preset:
            figures = figures_of(self._match, player, Tally() if self._match.warmup else None)
            facts.deaths, facts.assists = figures.deaths, figures.assists or 0
            facts.stress = facts.stress or 0.0

    def _before_changing(self, player: int, modifier: str) -> None:
        """Adds the modifier to the player's mean. It must come before any change to the facts behind it."""
        if player in self._playing:
            settings = self._preset or self.settings
            self.means[player].add(modifier, self.facts[player], settings, self.state.now_ms)

    def _sum_up(self, player: int) -> None:
        self.means[player].add_all(self.facts[player], self._preset or self.settings, self.state.now_ms)

    def _sum_up_all(self) -> None:
        for player in self._playing:
            self._sum_up(player)

    def _set_clock(self, player: int) -> None:
        """No rule reads a mean, so for rules alone the clock never starts."""
        if self.state.recent_only:
            return
        member = self._roster.member(player)
        plays = member.present and not is_spectator(member.team) and self.facts[player].ended_at_ms is None
        self._sum_up(player)
        self.means[player].since_ms = self.state.now_ms if plays else None

    def _end(self, player: int) -> None:
        if player in self._playing:
            self._sum_up(player)
            self.means[player].since_ms = None
        super()._end(player)

    def _keep_scores(self) -> None:
        """Ends the match's scores, and files them unless only rules read this state."""
        for player in self._playing:
            self._end(player)
        if self._playing and not self.state.recent_only:
            self._earlier[self._attempt.start.version] = self._current()

    def _note_checkpoint(self) -> None:
        self._sum_up_all()
        sums = {player: (self.means[player].area, self.means[player].played_ms) for player in self._playing}
        self._checkpoints.append(Checkpoint(self.state.version, sums))

    def _go_back_to_checkpoint(self) -> None:
        """Takes the time that no longer counts out of the means."""
        standing = (each for each in reversed(self._checkpoints) if self._match.counts(each.version - 1))
        sums = next((each.sums for each in standing), {})
        for player in self._playing:
            mean = self.means[player]
            mean.area, mean.played_ms = sums.get(player, (0.0, 0))

    @handles(PlayerJoined, PlayerLeft, PlayerMoved)
    def _come_or_go(self, event: PlayerJoined | PlayerLeft | PlayerMoved) -> None:
        if event.player in self._playing:
            self._set_clock(event.player)

    @handles(PerformanceConfigured)
    def _configure(self, event: PerformanceConfigured) -> None:
        self._sum_up_all()
        if self._preset and not preset_name(event.match_preset, self._history.game):
            self._take_preset_back()
        super()._configure(event)
        self.wanted_preset, self.chosen = event.match_preset, event.chosen
        self._choose_preset()

    @handles(GameRecognised)
    def _choose_preset(self, event: GameRecognised | None = None) -> None:
        if name := preset_name(self.wanted_preset, self._history.game):
            self._sum_up_all()
            self._preset = with_preset(name, self.settings, self.chosen)
            for player in self._playing:
                self._count_deaths_and_assists(player, self._changing(player))

    def _take_preset_back(self) -> None:
        """Even from matches that are over: a session from before presets announced those without one."""
        for player, facts in self.facts.items():
            if facts.match:
                self._note_change(player)
                self.facts[player] = replace(
                    facts, assists=0, deaths=None, died_at_ms=None, stress=None, calm_since_ms=None
                )
                self._settings_at_end[player] = self.settings
        self._preset = None
