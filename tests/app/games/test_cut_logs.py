"""A log that is cut at any line gives the true winner or none, and keeps each player in their own team."""

import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchlog import MatchlogError
from matchlog.testing import memory_log
from support import FIXTURES, UTF8_LOGS, imported, sample

SAMPLES = [
    "cs2_2025_http_overtime.log",
    "cs2_2026_inferno.log",
    "cs2_2026_mirage.log",
    "csgo_2018_cache_bots.log",
    "csgo_2021_nuke_tournament.log",
    "cs16_bots_deathmatch.log",
    "tf2_2021_public_cut.log",
    "tf2_2021_public_koth.log",
    "tf2_2022_highlander.log",
    "quake3_qgames.log",
    "quake3_long_uptime.log",
    "openarena_ctf.log",
    "ut99_dm_turbine.log",
]
# Without its first lines, nothing in that log says that everyone is an enemy.
CASES = [path for path in sorted((FIXTURES / "cases").glob("*.log")) if path.stem != "ffa-called-competitive"]
OWN = [*UTF8_LOGS, *CASES]
TURNING_POINT = re.compile(
    rb"switched from|Match_|Round_(Draw|Win)|Game.Over|final score|Exit:|score:|game_end"
)
SHOWS_TEAMS = ("player_joined", "player_moved", "player_left", "sides_swapped", "team_named", "round_ended")


@cache
def lines_of(path):
    return [line + b"\n" for line in path.read_bytes().split(b"\n")[:-1]]


def winner_of(match):
    """A cut log may know a player under another number or name, so a player is told by the server's score."""
    scores = ((p["server"] or {}).get("score") for p in match["players"] if p["account"] == match["winner"])
    return next(scores, match["winner"])


def named_teams(match):
    names = match["team_names"] or {}
    return {p["account"]: names[p["team"]] for p in match["players"] if p["team"] in names and not p["bot"]}


@cache
def true_matches(path):
    with memory_log() as log:
        return imported(log, path).view("matches")["matches"]


def assert_cut_is_true_or_silent(path, first, last):
    with memory_log() as log:
        try:
            session = imported(log, b"".join(lines_of(path)[first:last]))
        except MatchlogError as refusal:
            assert refusal.code == "not_a_game_log"
            return
        for match in session.view("matches")["matches"]:
            if match["verdict"] == "unfinished":
                assert match["winner"] is None
                continue
            end = match["end"]["line"] + first
            ended = [each for each in true_matches(path) if each["end"]]
            true = min(ended, key=lambda each: abs(each["end"]["line"] - end))
            assert winner_of(match) in (None, winner_of(true))
            assert match["verdict"] != "disputed" or true["verdict"] == "disputed"
            if true["team_names"]:
                assert_players_keep_their_teams(session, match, named_teams(true))


def assert_players_keep_their_teams(session, match, true):
    for event in session.events(after=match["start"]["version"], types=SHOWS_TEAMS):
        if event["version"] <= match["end"]["version"]:
            shown = named_teams(session.view("scoreboard", version=event["version"]))
            assert shown == {account: true.get(account, name) for account, name in shown.items()}, event


def try_cuts(path, examples):
    lines = lines_of(path)
    turning_points = [
        n + after for n, line in enumerate(lines) if TURNING_POINT.search(line) for after in (0, 1)
    ]
    cuts = st.integers(0, len(lines)) | st.sampled_from(turning_points or [0])

    @settings(max_examples=examples)
    @given(cuts, st.none() | cuts)
    def cut(first, last):
        assert_cut_is_true_or_silent(path, *((first, None) if last is None else sorted((first, last))))

    cut()


@pytest.mark.parametrize("name", SAMPLES)
def test_public_logs(name, long):
    try_cuts(sample(name), 300 if long else 2)


@pytest.mark.parametrize("path", OWN, ids=lambda path: path.name)
def test_own_logs(path, long):
    try_cuts(path, 300 if long else 8)


def test_the_overtime_sample_without_its_first_rounds_names_the_true_winner():
    path = sample("cs2_2025_http_overtime.log")
    with memory_log() as log:
        [match] = imported(log, b"".join(lines_of(path)[1479:])).audit()["matches"]
    assert (match["verdict"], match["winner"], match["score"]) == (
        "claimed",
        "TERRORIST",
        {"CT": 17, "TERRORIST": 19},
    )


def test_two_public_logs_pasted_together_keep_their_own_players():
    paths = [sample("tf2_2021_public_koth.log"), sample("tf2_2022_highlander.log")]
    for order in (paths, paths[::-1]):
        with memory_log() as log:
            matches = imported(log, b"".join(line for path in order for line in lines_of(path))).audit()[
                "matches"
            ]
        for match, path in zip(matches, order, strict=True):
            assert [p["name"] for p in match["players"]] == [
                p["name"] for p in true_matches(path)[0]["players"]
            ]
