"""The shapes are those of brackets-model 1.7, and the conventions those that brackets-viewer 1.9 draws by."""

import pytest

from cups import Cup
from matchlog import MatchlogError, competition
from matchlog.commands.competition.options import FORMATS

FIELDS = {
    "participants": "id tournament_id name",
    "stages": "id tournament_id name type settings number",
    "groups": "id stage_id number",
    "rounds": "id stage_id group_id number",
    "matches": "id stage_id group_id round_id number child_count status opponent1 opponent2",
    "matchGames": "id stage_id parent_id number status opponent1 opponent2",
}
PARENTS = {"stage_id": "stages", "group_id": "groups", "round_id": "rounds", "parent_id": "matches"}


def exported(cup):
    return competition.brackets_viewer(cup.session, "cup")


def opponents(match):
    return [match["opponent1"], match["opponent2"]]


@pytest.mark.parametrize(("format", "options"), [*((each, {}) for each in FORMATS), ("snake", {"groups": 2})])
def test_every_format_has_the_models_shape_and_all_its_results(format, options):
    cup = Cup(format, 16 if format == "swiss_bracket" else 7, best_of=3, **options)
    game = cup.open()[0]
    cup.send("report_leg", game=game["game"], winner=game["sides"][1], score=[13, 7])
    for data in (exported(cup), exported(cup.finish())):
        for table, fields in FIELDS.items():
            assert [row["id"] for row in data[table]] == list(range(len(data[table])))
            for row in data[table]:
                assert row.keys() == set(fields.split())
                assert all(row[key] < len(data[PARENTS[key]]) for key in PARENTS.keys() & row.keys())
        assert [side["score"] for side in opponents(data["matchGames"][0])] == [7, 13]
    completed = [opponents(match) for match in data["matches"] if match["status"] == 4]
    assert sorted(
        data["participants"][side["id"]]["name"]
        for sides in completed
        for side in sides
        if side["result"] == "win"
    ) == sorted(game["winner"] for game in cup.view["games"] if game["status"] == "played")


def test_byes_forfeits_and_games_to_come():
    cup = Cup("single_elimination", 3)
    assert [match["status"] for match in exported(cup)["matches"]] == [0, 2, 1]
    cup.beats("3", "2", forfeit=True)
    assert list(map(opponents, exported(cup)["matches"])) == [
        [{"id": 0, "position": 1, "result": "win"}, None],
        [{"id": 1, "position": 2, "forfeit": True}, {"id": 2, "position": 3, "result": "win"}],
        [{"id": 0}, {"id": 2}],
    ]


def test_whoever_comes_from_the_upper_bracket_is_the_first_opponent():
    cup = Cup("double_elimination", 4)
    cup.finish(lambda game: (max if game["bracket"] == "final" else min)(game["sides"]))
    *_, lower_final, final, reset = map(opponents, exported(cup)["matches"])
    assert lower_final == [{"id": 1, "position": 1, "result": "win"}, {"id": 2, "result": "loss"}]
    assert final == [{"id": 0, "result": "loss"}, {"id": 1, "result": "win"}]
    assert {"id": 1, "result": "win"} in reset


def test_a_stepladder_names_no_origin_after_its_first_round():
    later = exported(Cup("snake", 4))["matches"][1:]
    assert [match["opponent2"] for match in later] == [{"id": 1}, {"id": 0}]


def test_there_is_nothing_to_export_before_the_start():
    with pytest.raises(MatchlogError, match="before it starts"):
        exported(Cup("snake", 4, start=False))
