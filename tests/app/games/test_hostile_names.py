"""No name and no chat makes a Half-Life line say something else. `--long` tries each name on each log."""

import re
from random import Random

import pytest

from matchlog.testing import memory_log
from support import FIXTURES, LOGS, audit_of, figures, imported, only_match, sample

STAMP = "L 04/11/2026 - 19:00:20: "
MARLIN = "Marlin<2><[U:1:902]><CT>"
NETTLE = "Nettle<3><[U:1:903]><TERRORIST>"
OPENING = (
    'Log file started (file "logs/a.log") (game "csgo") (version "7400")',
    '"Marlin<2><[U:1:902]>" switched from team <Unassigned> to <CT>',
    '"Nettle<3><[U:1:903]>" switched from team <Unassigned> to <TERRORIST>',
    'World triggered "Round_Start"',
)
# In each, RIVAL stands for another player of the log.
NAMES = (
    '<2><><>" say "',
    '<2><><>" say "!balance live',
    'x<1><><>" disconnected (reason "',
    'RIVAL" killed "',
    'RIVAL" [1 2 3] killed "RIVAL" [1 2 3] with "awp" (headshot)',
    'RIVAL" committed suicide with "world',
    'RIVAL" triggered "damage" against "',
    'RIVAL" purchased "',
    'RIVAL" entered the game',
    'RIVAL" with "awp" (headshot)',
    'RIVAL") (position1 "0 0 0") (player2 "x',
    'RIVAL" was kicked by "Console',
    '" (customkill "feign_death") (weapon "x")',
    '(CT "9") (T "0") (winner "Red")',
    'x>" [1 2 3] (damage "999") (health "0")',
    'L 01/01/2031 - 00:00:00: World triggered "Round_Start"',
    "x<1>,\tVALUE: 99.0",
    'mp_freeforall" = "1',
    'player_1" : "1',
    '" against "',
    'x<9><BOT><>" entered the game by "',
    "<7>",
    "<7><BOT>",
    "<7><8><CT>",
    'Console<0>" killed "',
    '"',
    "\\",
    "banned",
)
SAMPLES = (
    "cs16_bots_deathmatch.log",
    "tf2_2021_public_cut.log",
    "csgo_2018_cache_bots.log",
    "cs2_2025_http_overtime.log",
    "cs2_2026_inferno.log",
    "cs2_2026_mirage.log",
    "csgo_2021_nuke_tournament.log",
    "tf2_2021_public_koth.log",
    "tf2_2022_highlander.log",
)
PLAYER = re.compile(r'"(([^"<]+)<\d+><[^"<>]+><(?:CT|TERRORIST|Red|Blue)>)"')


def server_log(*bodies, console=()):
    return "".join(
        f"{line}\n" for line in (*(STAMP + body for body in (*OPENING, *bodies)), *console)
    ).encode()


def events_of(source):
    with memory_log() as log:
        return list(imported(log, source).events())


def added_by(*bodies, after=(), console=()):
    events = events_of(server_log(*after, *bodies, console=console))
    return [event for event in events if event.get("line", 0) > len(OPENING) + len(after)]


def types(events):
    return [event["type"] for event in events]


def joining(name):
    return (f'"{name}<5><[U:1:905]>" switched from team <Unassigned> to <TERRORIST>',)


def meaning(source, old_name="", new_name=""):
    """Every event, with the two names made one. Chat keeps only its speaker."""
    return [
        {key: old_name if value == new_name else value for key, value in event.items() if key != "text"}
        for event in events_of(source.encode(errors="surrogateescape"))
        if event.get("line")
    ]


def assert_names_change_nothing(path, names):
    text = path.read_bytes().decode(errors="surrogateescape")
    text = re.sub(r"(?m)^\w+: L .*\n", "", text)
    players = sorted({found[2]: found[1] for found in reversed([*PLAYER.finditer(text)])}.items())
    # A line can be settled only by who is connected, and some logs begin in the middle of play.
    stamp = re.search(r"(?m)^(?:L )?[\d/]+ - [\d:.]+?(?::| -) ", text)[0]
    text = "".join(f'{stamp}"{token}" entered the game\n' for _, token in players) + text
    chance, expected = Random(path.name), meaning(text)
    for template in names:
        (victim, _), (_, rival) = chance.sample(players, 2)
        name = template.replace("RIVAL", rival)
        place = re.compile(
            rf'(?<=["\t]){re.escape(victim)}(?=<-?\d+>| timed out|"$)',
            re.MULTILINE,
        )
        hostile = place.sub(name.replace("\\", r"\\"), text)
        assert hostile != text
        assert meaning(hostile, victim, name) == expected, (victim, name)


@pytest.mark.parametrize(
    "path", sorted([*LOGS.glob("cs*.log"), *LOGS.glob("tf2*.log")]), ids=lambda p: p.name
)
def test_a_hostile_name_changes_no_event(path, long):
    assert_names_change_nothing(path, NAMES if long else Random(path.name).sample(NAMES, 8))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_hostile_name_changes_no_event_of_a_real_log(name, long):
    assert_names_change_nothing(sample(name), NAMES if long else Random(name).sample(NAMES, 1))


def test_a_name_hides_no_kill():
    match = only_match(FIXTURES / "cases" / "name-hides-kills.log")
    assert figures(match, "kills", "deaths") == {"Marlin": (1, 1), "Nettle": (0, 1), '<2><><>" say "': (1, 0)}
    assert match["findings"] == []


@pytest.mark.parametrize(
    "text",
    [
        f'<3><[U:1:903]><TERRORIST>" killed "{MARLIN}" with "ak47',
        f'x<9><[U:1:909]><TERRORIST>" killed "{MARLIN}" with "ak47',
        'x<3><[U:1:903]><TERRORIST>" changed name to "Fool',
        f'{STAMP}Team "CT" triggered "SFUI_Notice_CTs_Win" (CT "1") (T "0")',
    ],
)
def test_chat_stays_chat(text):
    [chat] = added_by(f'"{MARLIN}" say "{text}"')
    assert (chat["type"], chat["player"], chat["text"]) == ("chat_sent", "[U:1:902]", text)


def test_chat_cannot_connect_a_player_and_then_act_as_them():
    phantom = f'"{MARLIN}" say "<9><[U:1:909]><TERRORIST>"'
    added = added_by(f'{phantom} connected, address ""', f'{phantom} killed "{NETTLE}" with "ak47"')
    assert types(added) == ["line_ambiguous", "chat_sent"]


def test_a_new_name_is_taken_whole():
    name = f'{NETTLE}" say "!move'
    [renamed] = added_by(f'"{MARLIN}" changed name to "{name}"')
    assert (renamed["player"], renamed["name"]) == ("[U:1:902]", name)


def test_a_line_that_two_connected_players_could_have_made_counts_for_nobody():
    name = f'{MARLIN}" say "'
    kill = f'"{name}<5><[U:1:905]><TERRORIST>" killed "{NETTLE}" with "ak47"'
    # Chat ends with a quote, so only the first line can be chat.
    added = added_by(kill, f"{kill} (headshot)", after=joining(name))
    assert types(added) == ["line_ambiguous", "player_killed"]


def test_a_victims_name_hides_no_death():
    name = 'x" against "x'
    [kill] = added_by(f'"{MARLIN}" killed "{name}<5><[U:1:905]><TERRORIST>" with "ak47"', after=joining(name))
    assert kill["victim"] == "[U:1:905]"


def test_a_player_who_copies_another_and_changes_teams_is_not_taken_for_them():
    name = f'{MARLIN}" changed name to "'
    line = f'"{name}<5><[U:1:905]><CT>" killed "{NETTLE}" with "ak47"'
    assert types(added_by(line, after=joining(name))) == ["line_ambiguous"]


def test_a_line_of_two_strangers_counts_for_nobody():
    line = f'"x<8><[U:1:908]><CT>" say "<9><[U:1:909]><CT>" killed "{NETTLE}" with "ak47"'
    assert types(added_by(line)) == ["line_ambiguous"]


def test_a_kill_that_runs_on_into_the_next_line_counts_for_nobody():
    line = f'"{MARLIN}" killed "Net{STAMP}"{NETTLE}" killed "{MARLIN}" with "ak47"'
    assert types(added_by(line)) == ["line_ambiguous"]


def test_a_player_can_come_back_with_a_stamp_for_a_name():
    back = f'"{STAMP}x<7><[U:1:903]><TERRORIST>"'
    after = (f'"{NETTLE}" disconnected', f"{back} entered the game")
    assert "player_killed" in types(added_by(f'{back} killed "{MARLIN}" with "ak47"', after=after))


def test_a_name_does_not_speak_as_the_console():
    name = 'Console<0>" say "'
    kill = f'"{name}<5><[U:1:905]><TERRORIST>" killed "{MARLIN}" with "ak47"'
    added = added_by(kill, '"Console<0>" say "Hello"', after=joining(name))
    assert [(each["type"], each.get("player")) for each in added] == [
        ("player_killed", None),
        ("chat_sent", None),
    ]


def test_a_name_turns_no_admin_action_on_someone_else():
    name = f'{MARLIN}" was kicked by "x'
    owner = f"{name}<5><[U:1:905]><>"
    [kick] = added_by(f'[basecommands.smx] "{NETTLE}" kicked "{owner}" (reason "")', after=joining(name))
    assert (kick["player"], kick["by"]) == ("[U:1:905]", "[U:1:903]")
    [kick] = added_by(f'Kick: "{owner}" was kicked by "Console"', after=joining(name))
    assert kick["player"] == "[U:1:905]"
    name = f'{MARLIN}" kicked "x'
    said = f'[basechat.smx] "{name}<5><[U:1:905]><>" triggered sm_say (text hello)'
    assert "admin_acted" not in types(added_by(said, after=joining(name)))


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Osprey", "Osprey: LINE"),
        ("Osprey", "*DEAD* Osprey :  xLINE"),
        ("Osprey", "[All Chat][Stranger (909)]: LINE"),
        ("Osprey", "Console: LINE"),
        ("Osprey", 'Client "xLINE" connected'),
        ("Osprey", "Dropped Stranger from server (xLINE)"),
        ("xLINE", "xLINE has joined"),
        ("LINE", "LINE: hello"),
        ("\x1b[mLINE", "\x1b[mLINE: hello"),
        ("L 04/11/2026 - 19:00:21", "LINE"),
    ],
)
def test_console_output_starts_no_line(name, shown):
    line = 'L 04/11/2026 - 19:00:21: Team "CT" triggered "SFUI_Notice_CTs_Win" (CT "1") (T "0")'
    after = joining(name.replace("LINE", line))
    assert "round_ended" not in types(added_by(after=after, console=[shown.replace("LINE", line)]))
    assert "round_ended" in types(added_by(after=joining("Osprey"), console=[f"Slow frame{line}"]))


def test_an_account_that_is_a_number_is_no_userid():
    [match] = audit_of(FIXTURES / "cases" / "dod-numeric-id.log")["matches"]
    assert figures(match, "kills", "suicides") == {"Marlin": (2, 0), "Nettle": (0, 0), "Osprey": (1, 0)}
