import csv
import json
import re
from typing import get_args

import msgspec
import pytest
from rich.cells import cell_len

from cups import Cup, names
from matchlog import competition
from matchlog.cli.tournament import tournament
from matchlog.cli.tournament.bracket_drawing import draw_bracket
from matchlog.commands.competition.options import FORMATS
from matchlog.engine.events.competition import Options, TieBreak
from matchlog.projections.competition.views import CompetitionView
from support import LOGS, RECORDED, ROOT, command

TEAMS = ["Otters", "Badgers", "Éperviers", "Red Kites"]


@pytest.fixture
def run(cli):
    def run(verb, *arguments, **options):
        return cli("tournament", verb, "cup", *arguments, **options).output

    run.json = lambda verb, *arguments, **options: cli.json("tournament", verb, "cup", *arguments, **options)
    return run


def test_everything_public_is_documented():
    text = (ROOT / "docs/tournaments.md").read_text(encoding="utf-8")
    public = [*competition.__all__, *vars(competition.Policies()), *tournament.commands]
    public += [*FORMATS, *Options.__struct_fields__, *get_args(TieBreak)]
    assert [name for name in public if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("format", FORMATS)
def test_an_evening_with_a_no_show_and_a_wrong_result(run, cli, format):
    field = [f"Team {seed}" for seed in range(1, 17 if format == "swiss_bracket" else 14)]
    run("create", *field, "--format", format.replace("_", "-"), "--set", "prizes=60,30", "--start")
    present, absent = run.json("next")[0]["sides"]
    assert f"{present} beat {absent} by forfeit." in run("forfeit", absent)
    game = run.json("next")[0]
    wrong, right = game["sides"]
    assert f"{wrong} beat {right} 2-1." in run("win", wrong.upper(), "2:1")
    run("correct", game["game"], right, "2-0", "--by", "Rowan")
    assert f"{right} beat {wrong} 2-0, instead of {wrong} beat {right} 2-1 (Rowan)." in run("show")
    assert "It is over." in run("simulate", "--yes")
    shown = run("show")
    assert all(name in shown for name in field)
    assert run.json("show") == cli.json("show", "cup", "competition")["cup"]
    assert sum(each["earnings"] for each in cli.json("tournament", "trophies").values()) == pytest.approx(90)
    cli("check", "cup")


def test_a_correction_names_what_it_voids_and_the_bracket_marks_it(run):
    run("create", *TEAMS[:3], "--start")
    run("win", "badgers", "2-1")
    run("win", "otters")
    assert run("correct", 1, "eperviers", "3-0").splitlines() == [
        "Corrected game 1: Éperviers beat Badgers 3-0, instead of Badgers beat Éperviers 2-1.",
        "Voided game 2: Otters beat Badgers.",
        "To play:",
        "    2  Otters v Éperviers  [Final]",
    ]
    assert run("show").splitlines()[2:8] == [
        "Semi-finals          Final",
        "                     1 Otters ──────┐",
        "                                    ├[2]",
        "2 Badgers ── 0 ┐                    │",
        "               ├[1]* Éperviers ─────┘",
        "3 Éperviers  3 ┘",
    ]


@pytest.mark.parametrize("width", [60, 120])
def test_a_bracket_fits_the_terminal_and_a_name_cannot_steer_it(width):
    field = ["\x1b[2Jowls", "水獺" * 20, *names(19)]
    lines = draw_bracket(msgspec.convert(Cup("double_elimination", field).view, CompetitionView), width)
    text = re.sub(r"\x1b\[\d+m", "", "\n".join(lines))
    assert "\x1b" not in text
    assert max(map(cell_len, text.splitlines())) <= width
    assert sorted(map(int, re.findall(r"├\[(\d+)\]", text))) == list(range(1, 42))


def test_the_field_is_filled_and_seeded_before_the_start(run, tmp_path):
    (tmp_path / "late.csv").write_text("Team;Elo\nWrens;1500\nVoles;1600\n")
    run("create", "Otters", "Badgers", "--format", "Round Robin")
    assert "already so" in run("register", "OTTERS")
    assert "Registered Voles and Wrens, which makes 4 entrants." in run("register", "late.csv")
    assert "Removed Badgers" in run("withdraw", "badgers")
    assert "The seeds are now Wrens, Otters and Voles." in run("seed", "wrens")
    assert 'is now ["score_for", "seed"]' in run("change", "--set", "tie-breaks=score-for,seed")
    run("start")
    assert "Sitting out: Wrens." in run("next")
    assert "round 1 of 3" in run("show")
    assert "give --game 2" in run("win", "wrens", status=1)
    assert "Wrens and Voles drew 1-1" in run("draw", "wrens", "1-1", "--game", 2)


def test_seeds_come_from_a_rotations_ratings(run, cli):
    cli("rotation", "start", "ring")
    cli("rotation", "join", "ring", "Alder", "Birch")
    cli("rotation", "next", "ring")
    cli("rotation", "win", "ring", "birch")
    run("create", "cedar", "alder", "birch", "--ratings-from", "ring")
    rows = [(row["entrant"], row["rating"]) for row in run.json("show")["entrants"]]
    assert rows == [("birch", 1016), ("cedar", 1000), ("alder", 984)]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["Otters", "otters"], "'Otters' is listed 2 times"),
        (["Otters", "--start"], "At least 2"),
        ([*TEAMS, "--format", "swiss_bracket", "--start"], "set wins and losses to 2"),
        ([*TEAMS, "--set", "third_plce=true"], "did you mean 'third_place'"),
        ([*TEAMS, "--set", 'prizes={"first": 5}'], "'first', which is not a place"),
        (["teams.csv"], "teams.csv cannot be read"),
    ],
)
def test_a_refused_competition_leaves_nothing_behind(run, db, arguments, words):
    assert words in run("create", *arguments, status=1)
    assert not db.exists()


def test_mistakes_get_one_sentence(run, cli):
    run("create", *TEAMS, "--start")
    run("win", "otters")
    for arguments, words in [
        (["win", "oters"], "did you mean 'Otters'?"),
        (["win", "otters"], "use `correct` on game 1"),
        (["win", "otters", "--game", 2], "Game 2 is 'Badgers' against 'Éperviers'"),
        (["draw", "badgers"], "cannot be a draw"),
        (["correct", 9, "otters"], "There is no game 9"),
        (["register", "Wrens"], "already started"),
        (["export", "nowhere/cup.json"], "cannot be written"),
    ]:
        [line] = run(*arguments, status=1).splitlines()
        assert words in line
    run("simulate", input="n\n", status=1)
    assert len(run.json("next")) == 1
    reply = json.loads(cli("tournament", "draw", "cup", "badgers", "--json", status=1).stdout)
    assert (reply["ok"], reply["code"]) == (False, "draw_not_allowed")


def test_a_competition_is_found_in_whichever_session_holds_it(run, cli):
    run("create", *TEAMS, "--session", "spring")
    run("start")
    run("create", *TEAMS, "--session", "autumn")
    assert "give --session" in run("show", status=1)
    assert {row["session"]: row["state"] for row in cli.json("tournament", "list")} == {
        "spring": "running",
        "autumn": "not started",
    }


def test_qualifiers_follow_the_invited_into_the_next_stage(run, cli):
    thresholds = ("--set", "wins=2", "--set", "losses=2")
    cli("tournament", "create", "stage", *TEAMS, "--format", "swiss_bracket", *thresholds)
    assert "not over" in run("create", "--from", "stage", status=1)
    cli("tournament", "simulate", "stage", "--yes", "--solver", "better_wins")
    run("create", "Wrens", "--from", "stage")
    assert [row["entrant"] for row in run.json("show")["entrants"]] == ["Wrens", "Otters", "Badgers"]


def test_places_odds_and_the_spreadsheet(run, tmp_path):
    run("create", "=1+1", *TEAMS[1:], "--set", 'prizes={"1": 10, "3": 4}', "--start")
    assert re.search(r"=1\+1 +100.0%", run("odds", "--runs", 2, "--solver", "better_wins"))
    run("simulate", "--yes", "--solver", "better_wins")
    assert [row["entrant"] for row in run.json("standings", "--place", 4)] == TEAMS[2:]
    run("export", "cup.csv")
    rows = list(csv.DictReader((tmp_path / "cup.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["entrant"], float(row["prize"])) for row in rows[:3]] == [
        ("'=1+1", 10),
        ("Badgers", 0),
        ("Éperviers", 2),
    ]


def test_a_round_is_paired_by_hand_and_an_entrant_leaves_and_returns(run):
    assert "waits for its pairs" in run(
        "create", *TEAMS[:3], "--format", "swiss_round", "--set", "own_pairing=true", "--start"
    )
    assert "a bye for Otters" in run("pair", "badgers", "éperviers", "otters")
    assert "Éperviers beat Badgers by walkover" in run("disqualify", "badgers")
    assert "Badgers v Éperviers" in run("reinstate", "badgers")


def test_a_result_comes_from_a_server_log_and_follows_the_referee(run, cli):
    run("create", "otters", "badgers", "--start")
    assert "is who. Use --side SIDE=ENTRANT." in run("import", RECORDED / "openarena-tdm.log", status=1)
    assert "otters beat badgers 3-0" in run("import", LOGS / "cs2-restored-round.log")
    ruling = command("rule", match=1, by="Rowan", reason="a ringer", winner="Badgers")
    cli("send", "cs2-restored-round", input=json.dumps(ruling))
    assert cli.json("show", "cup", "trophies")["badgers"]["trophies"][0]["place"] == 1
    assert "(Rowan: a ringer)" in run("show")


def test_the_games_of_one_bracket_are_listed_alone(run):
    run("create", *TEAMS, "--format", "double_elimination")
    run("simulate", "--yes", "--solver", "better_wins")
    for bracket, games in (("upper", [1, 2, 3]), ("lower", [4, 5])):
        assert [game["game"] for game in run.json("games", "--bracket", bracket)["games"]] == games


def test_an_erased_entrant_keeps_their_place(run, cli):
    run("create", *TEAMS, "--start")
    run("win", "otters")
    cli("erase", "Otters", "--yes")
    assert "Otters" not in run("show") + cli("events", "cup").stdout
    assert "#1 v Badgers" in run("win", "badgers")
    cli("verify")
