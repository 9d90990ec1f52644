import pytest

from support import command

ALDER = command("join", player="a", name="Alder", team="1", squad=2)


def test_joining(scenario):
    scenario.when(ALDER).then(
        {"type": "player_joined", "player": "a", "name": "Alder", "team": "1", "squad": 2}
    )


def test_what_is_already_so_gives_no_events(scenario):
    scenario.given(ALDER).when(ALDER).then()
    scenario.when(command("move", player="a", team="1")).then()
    scenario.when(command("tick")).then()
    scenario.given(command("leave", player="a")).when(command("leave", player="a")).then()


def test_joining_again_with_other_details_renames_and_moves(scenario):
    scenario.given(ALDER).when(command("join", player="a", name="Ash", team="2", clan="OAK")).then(
        {"type": "player_renamed", "name": "Ash"},
        {"type": "player_identified", "clan": "OAK"},
        {"type": "player_moved", "team": "2"},
    )
    scenario.then_view("roster", {"players": [{"name": "Ash", "team": "2", "squad": None, "clan": "OAK"}]})


@pytest.mark.parametrize("spelling", ["STEAM_0:1:50", "[U:1:101]", "76561197960265829"])
def test_every_spelling_of_a_steam_id_is_one_player(scenario, spelling):
    scenario.given(command("join", player="STEAM_1:1:50")).when(command("chat", player=spelling, text="hi"))
    scenario.then({"type": "chat_sent", "player": "STEAM_1:1:50", "text": "hi"})


def test_a_returning_player_keeps_the_name(scenario):
    scenario.given(ALDER, command("leave", player="a"), command("join", player="a"))
    scenario.then_view("roster", {"players": [{"name": "Alder"}], "left": []})


def test_refusals(scenario):
    scenario.given(ALDER, command("leave", player="a"))
    scenario.when(command("leave", player="b")).then_refused("unknown_player")
    scenario.when(command("move", player="a", team="2")).then_refused("player_absent")
    scenario.when(command("join", player="#7")).then_refused("reserved_account")
