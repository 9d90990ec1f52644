"""Lobbies for the balancer's tests."""

from collections import Counter

from matchlog.testing import Scenario
from support import command, configure


def lobby(first="", second="", **settings):
    """Each word is a player, as NAME, NAME/SQUAD or NAME/SQUAD/CLAN. They join a millisecond apart."""
    game = Scenario().given(configure("balancer", **settings))
    for team, words in (("1", first), ("2", second)):
        for word in words.split():
            name, squad, clan = [*word.split("/"), "", ""][:3]
            game.clock.advance(1)
            game.given(command("join", player=name, team=team, squad=int(squad or 0), clan=clan or None))
    return game


def of_type(game, kind="move_ordered"):
    return [event for event in game.events if event["type"] == kind]


def moves(game, kind="move_ordered"):
    return [(order["player"], order["team"], order["squad"]) for order in of_type(game, kind)]


def moved(game):
    return [order["player"] for order in of_type(game) if order["team"] != order["from_team"]]


def balance(game, kind="live"):
    return game.when(command("balance", kind=kind))


def obey(game):
    """Carries out the last orders one by one, as a game that refuses to overfill a team or a squad."""
    orders, view = of_type(game), game.view("teams")
    settings = view["settings"]
    places = {key: (row["team"], row["squad"]) for key, row in view["players"].items()}
    for order in orders:
        before, places[order["player"]] = places[order["player"]], (order["team"], order["squad"])
        if before[0] != order["team"]:
            assert Counter(team for team, _ in places.values())[order["team"]] <= settings["max_players"] // 2
        if order["squad"]:
            assert order["squad"] <= settings["squads_per_team"]
            assert Counter(places.values())[order["team"], order["squad"]] <= settings["squad_size"]
    reports = [
        command("move", **{name: order[name] for name in ("player", "team", "squad")}) for order in orders
    ]
    game.session.send_batch(each | {"at_ms": game.clock.now_ms} for each in reports)
    return game


def teams(game):
    return ["".join(sorted(players)) for players in game.view("teams")["teams"].values()]


def squads(game):
    by_team = game.view("teams")["squads"].values()
    return [sorted("".join(sorted(members)) for members in each.values()) for each in by_team]


def scores(**points):
    return [command("report_score", player=player, score=score) for player, score in points.items()]


def skills(**values):
    return [command("report_skill", player=player, skill=skill) for player, skill in values.items()]


def end_round(game, winner="1", **fields):
    return game.given(command("end_round", winner=winner, **fields)).wait(3000)


def passed_over(order):
    return {each["player"]: each["reason"] for each in order.get("passed_over", [])}
