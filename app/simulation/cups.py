"""A cup among the duellists, in each format by turns, with one result that has to be corrected."""

from typing import Any

import msgspec

from matchlog.projections.competition.games import legs_to_win
from matchlog.projections.competition.views import CompetitionView, GameView
from matchlog.simulation.crowd import Crowd, duel
from matchlog.simulation.server import Server

_FORMATS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("double_elimination", {}),
    ("swiss_round", {}),
    ("single_elimination", {"third_place": True}),
    ("round_robin", {}),
    ("swiss_bracket", {"wins": 2, "losses": 2}),
    ("snake", {}),
    ("random_round", {"rounds": 3}),
)


def cup(server: Server, crowd: Crowd, lap: int) -> None:
    name = f"cup-{lap + 1}"
    format, options = _FORMATS[lap % len(_FORMATS)]
    entrants = {each.account: each for each in sorted(crowd.duellists, key=lambda each: -each.skill)}
    options = options | {"prizes": (50, 30, 20)}
    server.send("create_competition", competition=name, format=format, entrants=[*entrants], options=options)
    server.send("start_competition", competition=name)
    mistake = None
    while games := _open_games(server, name):
        for game in games:
            server.wait(20_000, 90_000)
            winner, loser = duel(server, *(entrants[side] for side in game.sides if side))
            needed = 3 if game.best_of == 1 else legs_to_win(game.best_of)
            points = (needed, server.dice.below(needed))
            score = points if winner.account == game.sides[0] else points[::-1]
            result = {"competition": name, "game": game.game, "winner": winner.account, "score": score}
            if mistake is None:
                mistake, result = result, result | {"winner": loser.account, "score": score[::-1]}
            server.send("report_result", **result)
        if mistake:
            server.wait(10_000, 30_000)
            server.send("correct_result", **mistake, by="referee", reason="The score was entered backwards.")
            mistake = {}


def _open_games(server: Server, name: str) -> list[GameView]:
    return msgspec.convert(server.view("competition", competition=name)[name], CompetitionView).open_games
