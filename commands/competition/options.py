"""Which options a format takes, their defaults, and the fields that it can start with."""

from collections.abc import Iterator, Mapping
from math import comb
from typing import Any

from msgspec.structs import replace

from matchlog.commands.fields import typed_value
from matchlog.commands.settings import changed
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.competition import Format, Options
from matchlog.projections.competition.model import Competition, deal_groups, league_games

MAX_ENTRANTS = 8192
MAX_GAMES = 300_000

_POINTS = ("win_points", "draw_points", "tie_breaks")
_GROUP_STAGE = ("advance", "meetings", "group_best_of", *_POINTS)
_KNOCKOUT = ("final_best_of", "groups", *_GROUP_STAGE)
_TAKEN_BY_ALL = ("best_of", "prizes", "compat", "forfeit_score")
_TAKEN: dict[Format, tuple[str, ...]] = {
    "single_elimination": ("third_place", *_KNOCKOUT),
    "double_elimination": ("bracket_reset", "crossed_drops", "own_pairing", *_KNOCKOUT),
    "snake": _KNOCKOUT,
    "round_robin": ("meetings", *_POINTS),
    "random_round": ("rounds", "amount", *_POINTS),
    "swiss_round": ("rounds", "first_round", "bye_points", "own_pairing", *_POINTS),
    "swiss_bracket": ("wins", "losses", "first_round", "decider_best_of", "own_pairing", "tie_breaks"),
}
FORMATS = tuple(_TAKEN)


def too_many_entrants() -> Refusal:
    return Refusal("too_many_entrants", f"A competition has at most {MAX_ENTRANTS:,} entrants.")


def defaults(format: Format, given: Mapping[str, Any]) -> Options:
    if typed_value(given.get("compat")):
        amount = 1 if format == "random_round" else None
        return Options(bracket_reset=False, crossed_drops=False, decider_best_of=1, amount=amount)
    if format == "swiss_bracket":
        return Options(tie_breaks=("difficulty", "seed"))
    if format == "swiss_round":
        return Options(tie_breaks=("opponent_points", "head_to_head", "seed"))
    return Options(tie_breaks=("head_to_head", "score_difference", "seed"))


def with_changes(format: Format, before: Options, changes: Mapping[str, Any]) -> Options:
    if isinstance(changes.get("prizes"), Mapping):
        changes = {**changes, "prizes": _prizes_in_order(changes["prizes"])}
    options = changed(before, changes, lambda options: _conflicts(format, before, options))
    if format == "swiss_bracket" and "decider_best_of" not in changes:
        return replace(options, decider_best_of=max(options.decider_best_of, options.best_of))
    return options


def _conflicts(format: Format, before: Options, options: Options) -> Iterator[str]:
    """An option that would do nothing is refused, since whoever set it expects something of it."""
    taken = (*_TAKEN[format], *_TAKEN_BY_ALL)
    names = [name for name in Options.__struct_fields__ if getattr(options, name) != getattr(before, name)]
    if useless := [name for name in names if name not in taken]:
        hint = "; groups are an option of the knockout that they feed" if "groups" in useless else ""
        yield f"The format {format} takes {', '.join(taken)}, but not {' or '.join(useless)}{hint}."
    for name in names:
        if "groups" in taken and name in _GROUP_STAGE and not options.groups:
            yield f"In a knockout, {name} is for a group stage, so set groups too."
    if options.groups * options.advance == 1:
        yield "At least 2 entrants must advance from the groups."


def _prizes_in_order(by_place: Mapping[Any, Any]) -> list[Any]:
    """The prizes from place 1 down. A place that is left out wins nothing."""
    places = {str(place): place for place in range(1, MAX_ENTRANTS + 1)}
    for key in by_place:
        if str(key) not in places:
            raise Refusal("bad_setting", f"The prizes name {quoted(str(key))}, which is not a place.")
    amounts = {places[str(key)]: amount for key, amount in by_place.items()}
    return [amounts.get(place, 0) for place in range(1, max(amounts, default=0) + 1)]


def planned_rounds(competition: Competition) -> int | None:
    options = competition.options
    size = len(competition.seeds)
    if competition.format == "swiss_round":
        return options.rounds or (size.bit_length() - 1 if options.compat else (size - 1).bit_length())
    return (options.rounds or 1) if competition.format == "random_round" else None


def check_field(competition: Competition) -> None:
    options = competition.options
    size = len(competition.seeds)
    needed = max(2, options.groups * max(2, options.advance))
    if size < needed:
        raise Refusal("not_enough_entrants", f"At least {needed} entrants are needed, and there are {size}.")
    if competition.format == "swiss_bracket" and size % (step := _swiss_bracket_step(options)):
        fits = size % _swiss_bracket_step(Options(wins=2, losses=2)) == 0
        smaller = "set wins and losses to 2, or " if fits else ""
        raise Refusal(
            "bad_field_size",
            f"A Swiss bracket to {options.wins} wins or {options.losses} losses needs a multiple of {step} "
            f"entrants, not {size}: {smaller}play swiss_round, which takes any field.",
        )
    leagues = 1 if competition.format == "round_robin" else options.groups
    games = sum(
        league_games(len(each), options.meetings) for each in deal_groups([*competition.seeds], leagues)
    )
    if (games := games + (planned_rounds(competition) or 0) * (size // 2)) > MAX_GAMES:
        raise Refusal("too_many_games", f"That makes {games:,} games, and the limit is {MAX_GAMES:,}.")


def _swiss_bracket_step(options: Options) -> int:
    """The smallest field in which every pool is even."""
    records = [(won, lost) for won in range(options.wins) for lost in range(options.losses)]
    step = 2
    while any(step * comb(won + lost, won) % 2 ** (won + lost + 1) for won, lost in records):
        step *= 2
    return step
