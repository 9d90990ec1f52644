import pytest

from matchlog.display.weapon_names import weapon_name


@pytest.mark.parametrize(
    ("game", "logged", "name"),
    [
        ("cs2", "m4a1", "M4A4"),
        ("cs16", "m4a1", "M4A1"),
        ("cs2", "revolver", "R8 Revolver"),
        ("tf2", "revolver", "Revolver"),
        ("tf2", "iron_bomber", "Iron Bomber"),
        ("quake3", "MOD_ROCKET_SPLASH", "Rocket Launcher"),
        ("urbanterror", "UT_MOD_LR300", "LR300"),
        ("ut99", "GES Bio Rifle", "GES Bio Rifle"),
        (None, "rail_gun", "rail_gun"),
    ],
)
def test_a_weapon_has_the_name_that_its_game_gives_it(game, logged, name):
    assert weapon_name(game, logged) == name
