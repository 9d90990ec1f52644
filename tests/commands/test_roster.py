from support import command

ALDER = command("join", player="a", name="Alder", team="1", squad=2)


def test_joining(scenario):
    assert scenario.when(ALDER) == [
        {"type": "player_joined", "player": "a", "account": "a", "name": "Alder", "team": "1", "squad": 2}
    ]


def test_what_is_already_so_gives_no_events(scenario):
    scenario.given(ALDER)
    assert scenario.when(ALDER) == scenario.when(command("move", player="a", team="1")) == []
    assert scenario.when(command("tick")) == []
    assert scenario.given(command("leave", player="a")).when(command("leave", player="a")) == []


def test_joining_again_with_other_details_renames_and_moves(scenario):
    assert scenario.given(ALDER).when(command("join", player="a", name="Ash", team="2", clan="OAK")) == [
        {"type": "player_renamed", "player": "a", "name": "Ash"},
        {"type": "player_identified", "player": "a", "clan": "OAK"},
        {"type": "player_moved", "player": "a", "team": "2"},
    ]


def test_every_spelling_of_a_steam_id_is_one_player(scenario):
    scenario.given(command("join", player="STEAM_1:1:50"))
    for spelling in ("STEAM_0:1:50", "[U:1:101]", "76561197960265829"):
        assert scenario.when(command("chat", player=spelling, text="hi")) == [
            {"type": "chat_sent", "player": "STEAM_1:1:50", "text": "hi"}
        ]


def test_a_returning_player_keeps_the_name(scenario):
    scenario.given(ALDER, command("leave", player="a"), command("join", player="a"))
    assert [player["name"] for player in scenario.session.view("roster")["players"]] == ["Alder"]


def test_refusals(scenario):
    scenario.given(ALDER, command("leave", player="a"))
    assert scenario.refusal(command("leave", player="b")) == "unknown_player"
    assert scenario.refusal(command("move", player="a", team="2")) == "player_absent"
    assert scenario.refusal(command("join", player="#7")) == "reserved_account"
