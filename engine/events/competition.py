"""Tournaments: who takes part, who meets whom, and how each game ended."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from matchlog.engine.events.base import Event, Outcome, Personal, Player

Format = Literal[
    "single_elimination",
    "double_elimination",
    "round_robin",
    "random_round",
    "swiss_round",
    "swiss_bracket",
    "snake",
]
TieBreak = Literal[
    "head_to_head", "score_difference", "score_for", "wins", "opponent_points", "difficulty", "seed"
]
Entrant = int
"""A number within the competition, from 1, in the order of registration."""
Pair = tuple[Entrant | None, Entrant | None]
"""A bye has no second side. A place in a bracket that nobody reaches has neither."""
Score = tuple[int | float, int | float]

FIRST_RULES = 1
"""Under these a walkover has no score, and Swiss rounds even out the points of the whole table at once."""
CURRENT_RULES = 2

_Points = Annotated[float, Meta(ge=0, le=100)]
_BestOf = Annotated[int, Meta(ge=1, le=99)]
_Threshold = Annotated[int, Meta(ge=1, le=6)]


class Options(Struct, frozen=True):
    """A competition's options. Every value is stored, so a later default cannot change them."""

    compat: Literal["rstt"] | None = None
    prizes: Annotated[tuple[Annotated[float, Meta(ge=0, le=1e15)], ...], Meta(max_length=8192)] = ()
    best_of: _BestOf = 1
    final_best_of: _BestOf | None = None
    third_place: bool = False
    bracket_reset: bool = True
    crossed_drops: bool = True
    groups: Annotated[int, Meta(ge=0, le=128)] = 0
    advance: Annotated[int, Meta(ge=1, le=16)] = 2
    meetings: Annotated[int, Meta(ge=1, le=2)] = 1
    rounds: Annotated[int, Meta(ge=1, le=100)] | None = None
    amount: Annotated[int, Meta(ge=1, le=4096)] | None = None
    first_round: Literal["1v9", "1v16"] = "1v9"
    wins: _Threshold = 3
    losses: _Threshold = 3
    decider_best_of: _BestOf = 3
    win_points: _Points = 1.0
    draw_points: _Points = 0.5
    bye_points: _Points | None = None
    tie_breaks: Annotated[tuple[TieBreak, ...], Meta(max_length=7)] = ()
    own_pairing: bool = False
    group_best_of: _BestOf | None = None
    forfeit_score: Annotated[int, Meta(ge=0, le=10**6)] = 1


class MatchReference(Struct, frozen=True, omit_defaults=True):
    """A match in a session of the same log, as that session stood at `version`.

    `first` is the entrant that the match's first contender was taken for. `local_time` is when the
    match began, by its server's clock.
    """

    session: str
    match: int
    version: int
    first: Entrant
    local_time: str | None = None
    ruled: bool = False


class Result(Struct, frozen=True, omit_defaults=True, gc=False):
    """How a game ended, with `score` by side. No `winner` is a draw or, with `forfeit`, two losses."""

    game: int
    winner: Entrant | None
    score: Score | None = None
    forfeit: bool = False
    match: MatchReference | None = None
    void: bool = False
    """Set on a leg that does not count. It is kept so that a later ruling can bring it back."""


class RosterPlace(Struct, frozen=True, omit_defaults=True):
    """An account is on the roster from the day `since`, and no longer on the day `until`."""

    account: Personal
    since: str | None = None
    until: str | None = None


class OffRoster(Struct, frozen=True, omit_defaults=True):
    """A player who should not have played for `entrant`. `other` is an entrant that they also belong to."""

    player: Player
    entrant: Personal
    rounds: tuple[int, ...] = ()
    other: Personal | None = None
    played_for_other: bool = False


class Pairing(Struct, frozen=True, omit_defaults=True, gc=False):
    game: int
    sides: Pair
    best_of: int = 1


class CompetitionCreated(Event, frozen=True, tag="competition_created"):
    competition: str
    format: Format
    options: Options


class CompetitionChanged(Event, frozen=True, tag="competition_changed"):
    competition: str
    options: Options


class EntrantsRegistered(Event, frozen=True, tag="entrants_registered"):
    competition: str
    names: dict[Entrant, Personal]


class EntrantsSeeded(Event, frozen=True, tag="entrants_seeded"):
    competition: str
    order: tuple[Entrant, ...]
    ratings: dict[Entrant, float] = {}


class RosterSet(Event, frozen=True, tag="roster_set"):
    """The entrant's whole roster, with those who have left it."""

    competition: str
    entrant: Entrant
    places: tuple[RosterPlace, ...]


class RostersChecked(Event, frozen=True, tag="rosters_checked"):
    """Recorded in the session of a match. It replaces the competition's earlier check of that match."""

    competition: str
    match: int
    found: tuple[OffRoster, ...]


class GamesScheduled(Event, frozen=True, tag="games_scheduled"):
    """When one `game` is played, or the games of a `round` that have no time of their own."""

    competition: str
    local_time: str | None
    game: int | None = None
    round: int | None = None


class EntrantWithdrew(Event, frozen=True, tag="entrant_withdrew"):
    competition: str
    entrant: Entrant
    disqualified: bool = False
    keep_pairings: bool = False
    by: Personal | None = None
    reason: Personal | None = None


class EntrantReinstated(Event, frozen=True, tag="entrant_reinstated"):
    competition: str
    entrant: Entrant


class CompetitionStarted(Event, frozen=True, tag="competition_started"):
    """`rounds` is for the formats that play a set number of them."""

    competition: str
    rounds: int | None = None
    rules: int = FIRST_RULES


class RoundArranged(Event, frozen=True, tag="round_arranged"):
    """Pairs chosen by a person or a policy. As an input, it lets `check` do without either."""

    competition: str
    round: int
    pairs: tuple[Pair, ...]


class ResultsReported(Event, frozen=True, tag="results_reported"):
    competition: str
    results: tuple[Result, ...]
    simulated: bool = False


class LegReported(Event, frozen=True, tag="leg_reported"):
    """One map or frame of a series."""

    competition: str
    leg: Result


class ResultCorrected(Event, frozen=True, tag="result_corrected"):
    """The game's result and legs from now on. With no result, it is to be played again.

    `all_legs` is given where some legs do not count. With `restores`, a voided game whose pairing comes
    back gets its result back.
    """

    competition: str
    game: int
    result: Result | None
    legs: tuple[Result, ...] = ()
    keep_pairings: bool = False
    by: Personal | None = None
    reason: Personal | None = None
    all_legs: tuple[Result, ...] = ()
    restores: bool = False


class RoundPaired(Outcome, frozen=True, tag="round_paired"):
    """Some or all of a round's games. One that exists already only has its sides turned round."""

    competition: str
    round: int
    games: tuple[Pairing, ...]


class WalkoversAwarded(Outcome, frozen=True, tag="walkovers_awarded"):
    competition: str
    results: tuple[Result, ...]


class WalkoversRevoked(Outcome, frozen=True, tag="walkovers_revoked"):
    """Games that were walkovers are to be played after all."""

    competition: str
    games: tuple[int, ...]


class GamesVoided(Outcome, frozen=True, tag="games_voided"):
    competition: str
    games: tuple[int, ...]


class GamesRestored(Outcome, frozen=True, tag="games_restored"):
    """These games have again the results and legs that they had when they were voided."""

    competition: str
    games: tuple[int, ...]


class CompetitionFinished(Outcome, frozen=True, tag="competition_finished"):
    """A correction can open the competition again."""

    competition: str


Change = (
    CompetitionChanged
    | EntrantsRegistered
    | EntrantsSeeded
    | RosterSet
    | GamesScheduled
    | EntrantWithdrew
    | EntrantReinstated
    | CompetitionStarted
    | RoundArranged
    | ResultsReported
    | LegReported
    | ResultCorrected
    | RoundPaired
    | WalkoversAwarded
    | WalkoversRevoked
    | GamesVoided
    | GamesRestored
    | CompetitionFinished
)
CHANGES: tuple[type[Event], ...] = get_args(Change)
EVENTS: tuple[type[Event], ...] = (CompetitionCreated, *CHANGES, RostersChecked)
