"""The figures of Counter-Strike."""

from collections.abc import Iterator

from matchlog.projections.figures.common import enemy_kills, has_rounds
from matchlog.projections.figures.declaring import Credit, Topic
from matchlog.projections.figures.play import Play

GAMES = ("cs16", "czero", "css", "csgo", "cs2")
IMPACT = Topic("Impact", GAMES)


@IMPACT.count(needs=has_rounds)
def match_rounds(play: Play) -> Iterator[Credit]:
    """The rounds of the match, whether or not the player was in them."""
    return (Credit(player, played.mark) for played in play.rounds for player in play.players)


@IMPACT.rate("ADR", headline=True, checked=True)
def adr(damage: int, match_rounds: int) -> int | None:
    """Damage for each round of the match, as a whole number."""
    return round(damage / match_rounds) if match_rounds else None


@IMPACT.count("First K", needs=has_rounds, checked=True)
def opening_kills(play: Play) -> list[Credit]:
    """Kills that were the first of their round."""
    return list({kill.act.round: kill for kill in reversed(enemy_kills(play))}.values())
