import pytest
from hypothesis import given

from matchlog.testing import Scenario
from matchlog.testing.strategies import sessions
from support import command, configure, hero, joins


@pytest.fixture
def stands(scenario):
    seats = [{"position": [1, 2, 3], "facing": [0, 90, 0]}, {"position": [4, 5, 6]}]
    return scenario.given(
        configure("rotation", seats=seats, camera_distance=900), *joins("abc"), hero(1, "a")
    )


def held(player, id, seat, **fields):
    return {"type": "hold_ordered", "player": player, "hero": id, "seat": seat, **fields}


def test_a_player_is_seated_only_once_there_is_a_hero(stands):
    stands.wait(5000).then().then_view("stands", {"seats": [{"player": "a"}], "waiting_for_hero": ["b", "c"]})
    camera = {"camera_target": [0, 0, 60], "camera_distance": 900}
    stands.when(hero(2, "c")).then("hero_spawned", held("c", 2, 1, position=[4, 5, 6], **camera))
    stands.when(hero(2, "c")).then()


def test_fighters_are_released_before_the_fight_and_seated_after_it(stands):
    stands.given(hero(3, "c")).when(command("seat_fight"))
    stands.then("fight_requested", {"type": "release_ordered", "player": "a", "hero": 1}, "fight_seated")
    stands.when(hero(2, "b")).then("hero_spawned")
    stands.when(command("settle_fight", winner=0))
    stands.then("fight_reported", "fight_settled", held("a", 1, 0), held("b", 2, 2, position=[1, 2, 3]))


@pytest.mark.parametrize(
    ("death", "fact"),
    [(hero(1, "a", alive=False), "hero_died"), (command("kill", killer=None, victim="a"), "player_killed")],
)
def test_a_bystander_who_dies_is_respawned_and_gets_the_same_seat(stands, death, fact):
    stands.when(death).then(fact, {"type": "respawn_ordered", "player": "a", "hero": 1})
    stands.when(hero(2, "b")).then("hero_spawned", held("b", 2, 1))
    stands.when(hero(1, "a", alive=True)).then("hero_revived", held("a", 1, 0))


def test_after_a_swap_the_new_hero_takes_the_seat(stands):
    stands.when(hero(7, "a")).then(
        {"type": "hero_swapped", "hero": 1, "replacement": 7}, "hero_spawned", held("a", 7, 0)
    )


def test_a_leavers_seat_is_free(stands):
    stands.given(command("leave", player="a")).when(hero(2, "b")).then("hero_spawned", held("b", 2, 0))


def test_new_settings_reach_those_already_seated(stands):
    stands.when(configure("rotation", camera_distance=5)).then(
        "rotation_configured", held("a", 1, 0, camera_distance=5)
    )
    stands.when(configure("rotation", rating_step=5)).then("rotation_configured")
    stands.when(configure("rotation", stands=False)).then("rotation_configured", "release_ordered")


@given(sessions(configure={"rotation": {}, "strays": {}}))
def test_by_the_orders_alone_no_fighter_is_held_and_every_living_bystander_is(sent):
    scenario, holds, seen = Scenario(), set(), 0
    for each in sent:
        scenario.when(each)
        for event in scenario.session.events(after=seen):
            seen = event["version"]
            if event["type"] == "hold_ordered":
                holds.add(event["hero"])
            elif event["type"] in ("release_ordered", "hero_removed"):
                holds.discard(event["hero"])
        rotation, stands, strays = (scenario.session.view(name) for name in ("rotation", "stands", "strays"))
        fighters = [player for side in rotation["fight"] or () for player in side]
        for body in (body for body in strays["heroes"] if body["owner"]):
            if body["owner"] in fighters:
                assert body["hero"] not in holds
            elif body["alive"]:
                assert body["hero"] in holds
        assert len({seat["seat"] for seat in stands["seats"]}) == len(stands["seats"])
