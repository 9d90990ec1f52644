"""A system that describes its view and its events once is shown everywhere."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any, get_type_hints

import msgspec
import pytest
from msgspec import Struct

import matchlog
from matchlog.cli import options
from matchlog.engine.display import Column, Display, Sentence, flag
from matchlog.engine.registry import Registry
from matchlog.engine.words import clock
from matchlog.systems import BUILT_IN
from serving import serving
from support import command


class MedalGiven(matchlog.Event, frozen=True, tag="acme.medal_given"):
    to: matchlog.Player
    deed: str
    points: int = 0


class MedalRow(Struct):
    name: Annotated[str, Column("Player")]
    at_ms: Annotated[int, Column("Time", clock)]
    deed: Annotated[str, Column("Deed", detail=True)]
    points: int
    first: Annotated[bool, flag("first", "good")]


class Medals(matchlog.Projection):
    name = "acme.medals"

    def __init__(self, state):
        super().__init__(state)
        self.roster = state[matchlog.Roster]
        self.rows = []

    @matchlog.handles(MedalGiven)
    def give(self, event):
        name = self.roster.member(event.to).label
        self.rows.append(MedalRow(name, event.at_ms, event.deed, event.points, not self.rows))

    def view(self) -> list[MedalRow]:
        return list(self.rows)


class Give(matchlog.Command, frozen=True, tag="acme.give"):
    to: str
    deed: str
    points: int = 0

    def decide(self, context):
        return [MedalGiven(matchlog.known_player(context, self.to).number, self.deed, self.points)]


SYSTEM = matchlog.System(
    "acme",
    [MedalGiven],
    [Give],
    [Medals],
    displays=[Display(Medals, "Medals", {"acme.medals": lambda view: view})],
    sentences=[Sentence(MedalGiven, "{to} got a medal", [": {deed:words}", ", for {points} points"])],
)


@pytest.fixture
def medals(db, monkeypatch):
    monkeypatch.setattr(options, "installed_systems", lambda: [SYSTEM])
    with matchlog.open_log(db, systems=[SYSTEM]) as log:
        session = log.session("s")
        session.send(command("join", player="p1", name="[bold]Ann"))
        session.send(Give("p1", "flag_saved", 5, at_ms=61_000))
        session.send(Give("p1", "ace", at_ms=62_000))


def test_in_the_terminal(medals, cli):
    assert [line.split() for line in cli("show", "s", "acme.medals").stdout.splitlines()] == [
        ["Medals"],
        ["Player", "Time", "Deed"],
        ["[bold]Ann", "1:01", "flag_saved", "first"],
        ["[bold]Ann", "1:02", "ace"],
    ]
    assert "[bold]Ann got a medal deed=flag_saved points=5" in cli("events", "s").stdout


def test_on_the_page_and_in_its_feed(medals, db):
    with serving(db, mods=[SYSTEM]) as api:
        moment = api.get("/api/sessions/s/moment")
    panel = moment["panels"]["acme.medals"]
    [table] = panel["blocks"]
    cells = {column["heading"]: column["cells"] for column in table["columns"]}
    assert (panel["title"], list(cells)) == ("Medals", ["Player", "Time", ""])
    assert (cells["Time"], cells[""][0]["tone"], cells[""][1]) == (["1:01", "1:02"], "good", None)
    assert [line["text"] for line in moment["feed"]][-2:] == [
        "[bold]Ann got a medal: Flag saved, for 5 points",
        "[bold]Ann got a medal: Ace",
    ]


def test_in_csv_and_sql(medals, cli):
    cli("export", "s", "medals.csv", "--table", "acme.medals")
    with Path("medals.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [(row["at_ms"], row["points"]) for row in csv.DictReader(file)] == [
            ("61000", "5"),
            ("62000", "0"),
        ]
    cli("export", "s", "out.db")
    with closing(sqlite3.connect("out.db")) as database:
        rows = database.execute('SELECT * FROM "acme.medals"').fetchall()
    assert rows == [("s", "[bold]Ann", 61_000, "flag_saved", 5, 1), ("s", "[bold]Ann", 62_000, "ace", 0, 0)]


def test_a_mod_cannot_take_the_name_of_a_built_in_table():
    mod = matchlog.System("acme", projections=[Medals], displays=[Display(Medals, "Medals", {"kills": list})])
    with pytest.raises(matchlog.MatchlogError, match=r"'kills', but must have the form vendor\.name"):
        matchlog.open_log(None, systems=[mod])


def test_a_mod_still_reads_the_roster_as_plain_data():
    class Names(matchlog.Projection):
        name = "acme.names"

        def view(self):
            return [row["name"] for row in self.state[matchlog.Roster].view()["players"]]

    with matchlog.open_log(None, systems=[matchlog.System("acme", projections=[Names])]) as log:
        log.session("s").send(command("join", player="ann"))
        assert log.session("s").view("acme.names") == ["ann"]


def test_every_built_in_view_is_described_and_reads_back_by_its_type(log, cli):
    cli("simulate", "--seed", 1, "--events", 1500, "--session", "evening")
    registry = Registry(BUILT_IN)
    for name, view in log.session("evening").replay()["views"].items():
        kind = registry.views[name]
        declared = get_type_hints(kind.view)["return"]
        assert kind in registry.displays and declared not in (Any, dict[str, Any]), name
        assert msgspec.json.decode(msgspec.json.encode(msgspec.convert(view, declared))) == view, name


def test_a_mods_plain_view_keeps_its_tuples_and_its_keys():
    class Pairs(matchlog.Projection):
        name = "acme.pairs"

        def view(self):
            return {1: (2, 3)}

    with matchlog.open_log(None, systems=[matchlog.System("acme", projections=[Pairs])]) as log:
        log.session("s").send(command("join", player="ann"))
        assert log.session("s").view("acme.pairs") == {1: (2, 3)}
