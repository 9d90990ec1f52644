"""Which game a Half-Life log is from, and which of its many kinds of line are known."""

import pytest

from support import FIXTURES, audit_of


def log_of(*bodies):
    return "".join(f"L 04/11/2026 - 19:00:20: {body}\n" for body in bodies).encode()


def header(folder, version):
    return f'Log file started (file "logs/a.log") (game "{folder}") (version "{version}")'


def kill(team, other_team, id="STEAM_0:1:5", notes=""):
    return f'"Marlin<2><{id}><{team}>" killed "Nettle<3><BOT><{other_team}>" with "rocket"{notes}'


GOLDSRC = "48/1.1.2.7/Stdio/8308"
SWITCH = '"Marlin<2><[U:1:902]>" switched from team <Unassigned> to <CT>'


@pytest.mark.parametrize(
    ("game", "bodies"),
    [
        ("tfc", [header("tfc", GOLDSRC), kill("Red", "Blue")]),
        ("dod", [header("dod", GOLDSRC), kill("Allies", "Axis")]),
        ("dods", [header("C:\\srcds\\DOD\\", 6630498), kill("Allies", "Axis")]),
        ("czero", [header("czero", GOLDSRC), kill("CT", "TERRORIST")]),
        ("tf2c", [header("/srv/tf2classic", 5394425), kill("Red", "Blue", "[U:1:902]")]),
        ("hldm", [header("valve", GOLDSRC), kill("red", "blue")]),
        ("half-life", [header("/srv/mymod", 1), kill("Red", "Blue", "[U:1:902]")]),
        ("csgo", [header("/srv/csgo", 8802), SWITCH, kill("CT", "TERRORIST", "[U:1:902]")]),
        ("cs2", [SWITCH]),
        # CS:GO, too, can leave the map group empty.
        (
            "csgo",
            [
                SWITCH.replace("[U:1:902]", "STEAM_1:0:451"),
                "Game Over: casual  de_nuke score 1:0 after 1 min",
            ],
        ),
        ("cs16", [kill("CT", "TERRORIST")]),
        ("css", [kill("CT", "TERRORIST", notes=" (headshot)")]),
        ("css", [kill("CT", "TERRORIST"), 'server_cvar: "sv_tags" ""']),
        ("cs16", [kill("CT", "TERRORIST"), '"Nettle<3><BOT><TERRORIST>" say "server_cvar: x"']),
        ("dod", [kill("Allies", "Axis")]),
        ("dods", [kill("Allies", "Axis", "[U:1:902]")]),
        ("tf2", [kill("Red", "Blue", "[U:1:902]")]),
        ("tf2", [kill("Red", "Blue", notes=' (attacker_position "1 2 3")')]),
        ("tf2", [kill("CT", "TERRORIST"), kill("Red", "Blue", "[U:1:902]")]),
        ("tf2c", [kill("Red", "Green", "[U:1:902]")]),
        ("tfc", [kill("Red", "Blue"), 'Team "Blue" scored "10" with "1" players']),
        ("half-life", [kill("Red", "Blue")]),
        ("half-life", [kill("2", "3")]),
        ("hl2dm", [kill("Combine", "Rebels", "[U:1:902]")]),
        ("ns", [kill("marine1team", "alien1team")]),
        ("ff", [kill("#FF_TEAM_RED", "#FF_TEAM_BLUE")]),
        ("insurgency", [kill("#Team_Security", "#Team_Insurgent")]),
    ],
)
def test_a_game_is_named_by_its_header_or_its_lines(game, bodies):
    assert audit_of(log_of(*bodies))["game"] == game


def test_a_header_does_not_name_the_game_of_another_days_log():
    first = log_of(header("cstrike", GOLDSRC), kill("CT", "TERRORIST")).replace(b"2026", b"2025")
    assert audit_of(first + log_of(SWITCH))["game"] == "cs2"


def test_team_fortress_classic_is_known_without_its_header():
    lines = (FIXTURES / "cases" / "tfc-final-score.log").read_bytes().splitlines(keepends=True)
    assert audit_of(b"".join(lines[1:]))["game"] == "tfc"


MARLIN = '"Marlin<2><STEAM_0:1:5><Red>"'
NETTLE = '"Nettle<3><BOT><Blue>"'


def unread(*bodies):
    return audit_of(log_of(kill("Red", "Blue"), *bodies))["source"]["unread_lines"]


@pytest.mark.parametrize(
    "body",
    [
        f'{MARLIN} triggered "pass_ball_stolen" against {NETTLE} (steal defense "1")',
        f'{MARLIN} triggered "Team 1 dropoff"',
        f'{MARLIN} position_report (position "1 2 3")',
        f'{MARLIN} selected weapon "crowbar"',
        f'{MARLIN} attacked {NETTLE} with "crowbar" (damage "25")',
        '"Console<0>" say "Hello"',
        f'Banid: {MARLIN} was kicked and banned "for 5.00 minutes" by "Console"',
        "[SM] Loaded a plugin",
        "[demos.tf]: STV available",
        "-------- Mapchange to cp_orchard --------",
        "// A comment",
        "Gamerules: entering state 'GR_STATE_PREGAME'",
        "MATCH_START: (half 1)",
    ],
)
def test_a_harmless_line_is_known(body):
    assert unread(body) == 0


@pytest.mark.parametrize(
    "body",
    [
        f'{MARLIN} kiled {NETTLE} with "rocket"',
        f'{MARLIN} killed "Nettle<3><BO',
        f'{MARLIN} killed {NETTLE} with "rock',
        f'{MARLIN[:-9]} killed {NETTLE} with "rocket"',
        f'{MARLIN} killed "Nettle<3 with "rocket"',
        f'{MARLIN} triggered "revenge" (assL 04/11/2026 - 19:00:21: "O<4><BOT><Red>" say "hi"',
        f'"MarL 04/11/2026 - 19:00:21: {NETTLE} killed {MARLIN} with "rocket"',
        f'{MARLIN} triggered "damage" against {NETTLE} (dam',
        f'{MARLIN} triggered "kill assist" against "Net',
        f'{MARLIN} triggered "kill as',
        f'{MARLIN} picked up item "meL 04/11/2026 - 19:00:21: World triggered "Round_Start"',
        'World triggered "Round_Win" (winn',
        'orld triggered "Round_Start"',
        "Something else",
    ],
)
def test_a_damaged_line_is_unread(body):
    assert unread(body) == 1
