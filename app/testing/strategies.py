"""Hypothesis strategies for sessions."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from matchlog.engine.state import Json

try:
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError("matchlog's strategies need Hypothesis: pip install hypothesis") from error


PLAYERS = ("p1", "p2", "p3", "p4", "p5", "p6")
# Gaps on, just before and just after a whole second are where timers go wrong.
_GAPS_MS = st.sampled_from([0, 0, 1, 250, 999, 1000, 1001, 2000, 3000, 60_000])


def commands(type: str, **fields: st.SearchStrategy[Any]) -> st.SearchStrategy[Json]:
    return st.fixed_dictionaries({"type": st.just(type), **fields})


def sessions(
    *own: st.SearchStrategy[Json],
    configure: Mapping[str, Mapping[str, Any]] | None = None,
    players: Sequence[str] = PLAYERS,
    max_size: int = 60,
) -> st.SearchStrategy[list[Json]]:
    """Lists of commands in time order. Some will be refused, as in a real game.

    Players come, go and kill. Each system in `configure` is turned on with its settings and gets its
    commands, and without a rotation there are matches and rounds. Your `own` commands are mixed in.
    """
    configure = configure or {}
    player, team = st.sampled_from(players), st.sampled_from(["red", "blue", "spectator"])
    kinds = [
        *own,
        commands("join", player=player, team=st.none() | team),
        commands("leave", player=player),
        commands("kill", killer=st.none() | player, victim=player),
        commands("tick"),
    ]
    kinds += _rotation(player) if "rotation" in configure else _matches(player, team)
    if "rotation" in configure or "strays" in configure:
        report = {"hero": st.integers(1, len(players) + 2), "owner": st.none() | player}
        kinds += [commands("report_hero", **report, alive=alive) for alive in (st.none(), st.booleans())]
        kinds.append(commands("report_hero", **report, removed=st.booleans()))
    if "balancer" in configure:
        kinds += _balancer(player)
    opening = [
        {"type": "configure", "system": name, "settings": dict(each)} for name, each in configure.items()
    ]

    def timed(present: list[str], steps: list[tuple[Json, int]]) -> list[Json]:
        times = accumulate(gap for _, gap in steps)
        start: list[Json] = [
            *opening,
            {"type": "tick"},
            *({"type": "join", "player": each} for each in present),
        ]
        return [each | {"at_ms": 0} for each in start] + [
            command | {"at_ms": at_ms} for (command, _), at_ms in zip(steps, times, strict=True)
        ]

    steps = st.lists(st.tuples(st.one_of(kinds), _GAPS_MS), min_size=max_size // 3, max_size=max_size)
    return st.builds(timed, st.lists(player, min_size=min(2, len(players)), unique=True), steps)


def _matches(player: st.SearchStrategy[str], team: st.SearchStrategy[str]) -> list[st.SearchStrategy[Json]]:
    return [
        commands("move", player=player, team=team),
        commands("end_round", winner=st.none() | team | player),
        commands("end_match", score=st.dictionaries(team | player, st.integers(0, 3), max_size=2)),
        *map(commands, ("start_match", "start_round", "pause", "resume")),
    ]


def _rotation(player: st.SearchStrategy[str]) -> list[st.SearchStrategy[Json]]:
    winner, fight = st.sampled_from([0, 1, None]), st.integers(1, 3)
    return [
        commands("seat_fight"),
        commands("seat_fight", size=st.integers(1, 2)),
        commands("settle_fight", winner=st.sampled_from([0, 1])),
        commands("settle_fight", winner=winner, step=st.integers(0, 64)),
        commands("correct_fight", fight=fight, winner=winner),
        commands("correct_fight", fight=fight, void=st.just(True)),
        commands("void_fight"),
        commands("sit_out", player=player),
        commands("sit_in", player=player),
    ]


def _balancer(player: st.SearchStrategy[str]) -> list[st.SearchStrategy[Json]]:
    said = ["!move", "!move p2", "!balance round", "!stop check", "!start check", "!show round stats"]
    return [
        commands("balance", kind=st.sampled_from(["live", "round"])),
        commands("chat", player=player, text=st.sampled_from(said)),
        commands("move", player=player, team=st.sampled_from(["red", "blue"]), squad=st.integers(0, 2)),
        commands("report_score", player=player, score=st.integers(0, 9)),
        commands("fail_move", player=player),
    ]
