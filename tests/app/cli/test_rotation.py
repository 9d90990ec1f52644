import pytest

from support import FIXTURES


@pytest.fixture
def ring(cli):
    cli("rotation", "start", "ring", "--heroes", "knight, archer", "--set", "rating_step=20")
    cli("rotation", "join", "ring", "Alder", "Birch", "Cedar")
    cli("rotation", "next", "ring")
    return lambda verb, *arguments, **options: cli("rotation", verb, "ring", *arguments, **options)


def test_an_evening(cli, ring):
    assert ring("win", "birch").stdout == "Fight 1: Birch (1010) beat Alder (990) for 10 points.\n"
    assert ring("next").stdout == "Fight 2: Cedar (1000, as knight) against Alder (990, as archer)\n"
    assert "a draw" in ring("draw").stdout
    assert "is corrected" in ring("correct", 1, "--winner", "alder", "--reason", "wrong key").stdout
    for step in (("next",), ("void", "--reason", "lag"), ("sit-out", "cedar"), ("leave", "birch")):
        ring(*step)
    view = cli.json("rotation", "status", "ring")
    assert (view["line"], view["sitting_out"], view["standings"]["Alder"]["rating"]) == (
        ["Alder"],
        ["Cedar"],
        1010,
    )
    assert "sits out" in ring("status").stdout
    assert "you" in ring("board", "--viewer", "alder").stdout
    report = cli("audit", "ring").stdout
    assert "to Alder beat Birch for 10 points: wrong key" in report
    assert "void: lag" in report
    assert cli.json("check", "ring")["ok"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("next",), "still running"),
        (("win", "Cedar"), "neither a fighter"),
        (("leave", "Larch"), "has not joined"),
        (("correct", 9, "--winner", "Alder"), "no fight 9"),
        (("start", "--set", "sise=2"), "did you mean 'size'"),
        (("draw", "--step", "nan"), "step"),
    ],
)
def test_a_mistake_is_one_sentence_and_writes_nothing(cli, ring, arguments, cause):
    before = cli.json("sessions")
    [sentence] = ring(*arguments, status=1).stderr.splitlines()
    assert (cause in sentence, cli.json("sessions")) == (True, before)


def test_a_mistyped_ring_opens_no_session(cli, db):
    assert "no ring" in cli("rotation", "join", "rnig", "Alder", status=1).stderr
    assert not db.exists()


def test_every_view_of_a_recorded_pit_prints(cli):
    assert "Strays killed" in cli("audit", FIXTURES / "sessions" / "pit.jsonl").stdout
    text = cli("replay", "pit").stdout
    assert [
        title for title in ("Line", "Leaderboard", "Stands", "Strays") if f"\n{title}\n" not in text
    ] == []
    assert len(cli.json("show", "pit", "leaderboard", "--set", "rows=2")["rows"]) == 2


def test_a_fights_verdict_names_the_host(cli, ring):
    ring("win", "birch")
    assert "claimed: the host gave this result" in cli("show", "ring", "scoreboard").stdout
