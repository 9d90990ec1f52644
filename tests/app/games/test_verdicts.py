"""Matches as they are really played, and how sure the audit may be of each."""

from datetime import datetime, timedelta

import pytest

from matchlog import MatchlogError, competition
from support import FIXTURES, LOGS, RECORDED, audit_of, codes, command, edited, figures, imported, only_match

CASES = FIXTURES / "cases"
STOPWATCH = CASES / "tf2-stopwatch-faster.log"
CS2 = LOGS / "cs2-restored-round.log"
WIN = 'World triggered "Round_Win" (winner'
OTHER = {"CT": "TERRORIST", "TERRORIST": "CT"}


class Server:
    """Writes the log of a Counter-Strike server on which Alder and Birch play Cedar and Dogwood."""

    def __init__(self, source=False):
        self.lines, self.time, self.source = [], datetime(2026, 3, 14, 20), source
        self.sides = {"Alder": "CT", "Birch": "CT", "Cedar": "TERRORIST", "Dogwood": "TERRORIST"}
        self.start("de_nuke")

    def __bytes__(self):
        return "".join(self.lines).encode()

    def log(self, *bodies, after_s=1):
        self.time += timedelta(seconds=after_s)
        self.lines += [f"L {self.time:%m/%d/%Y - %H:%M:%S}: {body}\n" for body in bodies]
        return self

    def who(self, name):
        number = list(self.sides).index(name) + 1
        return f'"{name}<{number}><[U:1:{100 + number}]><{self.sides[name]}>"'

    def start(self, map_name):
        folder = "cstrike" if self.source else "csgo"
        self.log(f'Log file started (file "a.log") (game "{folder}") (version "10600")', after_s=40)
        self.log(f'Loading map "{map_name}"')
        self.log(*(f'{self.who(name)} joined team "{side}"' for name, side in self.sides.items()))
        return self.restart(map_name)

    def restart(self, map_name="de_nuke"):
        self.score = {"CT": 0, "TERRORIST": 0}
        return self if self.source else self.log(f'World triggered "Match_Start" on "{map_name}"')

    def move(self, *names):
        for name in names:
            self.log(f'{self.who(name)} joined team "{OTHER[self.sides[name]]}"', after_s=0)
            self.sides[name] = OTHER[self.sides[name]]
        return self

    @property
    def stated(self):
        return f'(CT "{self.score["CT"]}") (T "{self.score["TERRORIST"]}")'

    def rounds(self, *killers):
        for killer in killers:
            side = self.sides[killer]
            victim = next(name for name in self.sides if self.sides[name] != side)
            self.score[side] += 1
            self.log('World triggered "Round_Start"', after_s=20)
            self.log(f'{self.who(killer)} killed {self.who(victim)} with "ak47"', after_s=30)
            notice = "CTs_Win" if self.source else "SFUI_Notice_CTs_Win"
            self.log(f'Team "{side}" triggered "{notice}" {self.stated}', 'World triggered "Round_End"')
        return self

    def restore(self, ct, terrorist):
        self.score = {"CT": ct, "TERRORIST": terrorist}
        self.log('World triggered "Match_Reloaded" on "de_nuke"')
        return self.log(f'World triggered "SFUI_Notice_Round_Draw" {self.stated}')

    def game_over(self):
        return self.log(
            f"Game Over: competitive  de_nuke score {self.score['CT']}:{self.score['TERRORIST']} after 9 min"
        )


def results(source):
    matches = audit_of(bytes(source) if isinstance(source, Server) else source)["matches"]
    return [
        (each["verdict"], each["winner"], each["score"] and tuple(each["score"].values())) for each in matches
    ]


def tail(source, text):
    lines = source.splitlines(keepends=True)
    return b"".join(lines[next(n for n, line in enumerate(lines) if text.encode() in line) :])


def test_each_verdict():
    whole = bytes(Server().rounds("Cedar", "Cedar", "Alder").game_over())
    assert results(whole) == [("confirmed", "TERRORIST", (1, 2))]
    assert results(tail(whole, '(CT "1") (T "2")')) == [("claimed", "TERRORIST", (1, 2))]
    assert results(b"".join(whole.splitlines(keepends=True)[-2:])) == [("claimed", "TERRORIST", None)]
    assert results(whole.replace(b"score 1:2", b"score 3:2")) == [("disputed", "TERRORIST", (1, 2))]
    assert results(whole[: whole.index(b"Game Over")]) == [("unfinished", None, (1, 2))]
    unstated = (CASES / "tf2-meta-data.log").read_bytes().replace(b"final score", b"current score")
    assert results(unstated) == [("recounted", "Red", (1, 0))]


def test_rounds_lost_from_the_middle_leave_the_result_to_the_server():
    server = Server().rounds("Alder")
    kept = list(server.lines)
    server.rounds("Cedar", "Cedar", "Cedar").lines = kept
    match = only_match(bytes(server.rounds("Alder").game_over()))
    assert (match["verdict"], match["winner"], codes(match)) == ("claimed", "TERRORIST", ["rounds_missing"])
    assert [each["number"] for each in match["rounds"]] == [1, 5]


def test_one_altered_round_line_is_a_finding_but_no_missing_round():
    match = only_match(bytes(Server().rounds("Alder", "Alder").game_over()).replace(b'(CT "1")', b'(CT "7")'))
    assert (match["verdict"], codes(match)) == ("confirmed", ["score_mismatch"])


def test_a_free_for_all_is_disputed_when_a_score_differs():
    log = LOGS / "ut99-deathmatch.log"
    assert results(log) == [("confirmed", "#1", None)]
    kills = [line for line in log.read_bytes().splitlines(keepends=True) if b"\tkill\t" in line]
    assert results(log.read_bytes().replace(kills[-1], b""))[0][0] == "disputed"


def test_a_team_deathmatch_without_its_start_has_the_servers_result_alone():
    lines = (RECORDED / "openarena-tdm.log").read_bytes().splitlines(keepends=True)
    match = only_match(b"".join(lines[200:]))
    assert (match["verdict"], match["winner"], match["score"]) == ("claimed", "red", None)
    assert codes(match) == ["start_missing"]


@pytest.mark.parametrize("detour", [[], ["de_dust2"], ["de_dust2", "de_mirage"]])
def test_a_backup_after_a_crash_continues_the_match(detour):
    server = Server().rounds("Alder", "Alder", "Cedar", "Cedar")
    for map_name in detour:
        server.start(map_name).rounds("Dogwood")
    server.start("de_nuke").restore(2, 1).rounds("Birch").game_over()
    match = only_match(bytes(server))
    assert (match["number"], match["verdict"], match["score"]) == (1, "confirmed", {"CT": 3, "TERRORIST": 1})
    assert figures(match, "kills") == {"Alder": (2,), "Birch": (1,), "Cedar": (1,), "Dogwood": (0,)}


def test_the_players_tell_the_sides_of_a_backup_at_a_tie():
    server = Server().rounds("Alder", "Cedar")
    server.sides = {name: OTHER[side] for name, side in server.sides.items()}
    match = only_match(bytes(server.start("de_nuke").restore(1, 1).rounds("Alder").game_over()))
    assert [each["winner_final_side"] for each in match["rounds"]] == ["TERRORIST", "CT", "TERRORIST"]


def test_a_backup_of_another_match_joins_nothing():
    server = Server().rounds("Alder", "Alder", "Alder").start("de_nuke").restore(1, 2)
    assert results(server.rounds("Cedar").game_over()) == [
        ("unfinished", None, (3, 0)),
        ("claimed", "TERRORIST", (1, 3)),
    ]


def test_an_abandoned_match_stays_beside_the_next_on_its_map():
    server = Server().rounds("Alder", "Alder").start("de_nuke").rounds("Cedar").game_over()
    assert results(server) == [("unfinished", None, (2, 0)), ("confirmed", "TERRORIST", (0, 1))]


def test_a_match_that_was_restarted_and_never_played_again_stays():
    assert results(Server().rounds("Alder", "Alder").restart()) == [("unfinished", None, (2, 0))]


def test_a_source_match_ends_with_its_map_but_not_with_a_crash():
    def played():
        return Server(source=True).rounds("Alder", "Alder", "Cedar")

    ended = [("confirmed", "CT", (2, 1))]
    assert results(played().log("Log file closed")) == ended
    assert results(played().log('Loading map "de_dust2"')) == ended
    assert (
        results(played().log('World triggered "Round_Start"', "Log file closed").start("de_dust2")) == ended
    )
    assert results(played().start("de_nuke")) == [("unfinished", None, (2, 1))]


def test_another_games_scores_are_its_result_only_if_the_map_ends_next():
    def with_lines(*bodies):
        added = "".join(f"L 04/11/2026 - 19:30:00: {body}\n" for body in bodies)
        return (CASES / "dod-numeric-id.log").read_bytes() + added.encode()

    scores = ('Team "Allies" scored "7" with "1" players', 'Team "Axis" scored "9" with "2" players')
    assert results(with_lines(*scores, "Log file closed")) == [("claimed", "Axis", None)]
    assert results(with_lines(*scores)) == [("unfinished", None, None)]
    assert results(with_lines(scores[0], "Log file closed")) == [("unfinished", None, None)]


def test_a_player_who_changed_teams_has_figures_for_each():
    server = Server().rounds("Alder", "Alder").move("Alder").rounds("Alder")
    server.log("", after_s=15).move(*server.sides)
    server.score = {"CT": 1, "TERRORIST": 2}
    match = only_match(bytes(server.rounds("Alder", "Alder").game_over()))
    parts = {
        player["name"]: player["by_team"] and {part["team"]: part["kills"] for part in player["by_team"]}
        for player in match["players"]
    }
    assert parts == {"Alder": {"TERRORIST": 2, "CT": 3}, "Birch": None, "Cedar": None, "Dogwood": None}


def test_who_only_stayed_on_the_server_is_not_in_the_next_match():
    server = Server().rounds("Alder").game_over().restart().rounds("Alder").game_over()
    first, second = audit_of(bytes(server))["matches"]
    assert (len(first["players"]), sorted(figures(second))) == (4, ["Alder", "Cedar"])


def test_logs_of_two_days_that_are_pasted_together_stay_apart():
    unfinished = (CASES / "tf2-meta-data.log").read_bytes().split(b"\n")[:4]
    first, second = audit_of(b"\n".join([*unfinished, (LOGS / "tf2-time-limit.log").read_bytes()]))["matches"]
    assert (first["verdict"], sorted(figures(first))) == ("unfinished", ["Marlin", "Nettle"])
    assert figures(second, "kills") == figures(only_match(LOGS / "tf2-time-limit.log"), "kills")
    assert second["map"] is None


def test_a_setting_counts_once_and_only_while_live():
    server = Server().log('server_cvar: "mp_freezetime" "20"').rounds("Alder")
    server.log('rcon from "192.0.2.1:1": command "sv_cheats 1"', 'server_cvar: "sv_cheats" "true"')
    assert [each["message"] for each in only_match(bytes(server.game_over()))["findings"]] == [
        "sv_cheats was set to 1 while the match was live."
    ]


def test_findings_come_by_weight(cli):
    server = Server().rounds("Alder")
    server.log(*[f'{server.who("Alder")} killed {server.who("Birch")} with "ak47"'] * 24)
    source = bytes(server.log('server_cvar: "sv_cheats" "1"').game_over())
    assert codes(only_match(source)) == ["setting_changed"] + ["team_kill"] * 24
    cli("import", "-", input=source)
    printed = cli("audit", "stdin").stdout
    assert "24 team kills" in printed
    assert printed.index("sv_cheats") < printed.index("24 team kills")


@pytest.mark.parametrize(
    ("change", "result"),
    [
        ({}, ("recounted", "Blue", (3, 3))),
        # The second attackers stop at two points.
        (
            {
                '(cp "2") (cpname "stop 2") (numcappers "1") (player1 "Osprey': None,
                "19:12:36: Team": None,
                f'19:12:36: {WIN} "Blue")': f'19:12:36: {WIN} "Red")',
            },
            ("recounted", "Red", (3, 2)),
        ),
        # They are slower, though the server gives them the round.
        ({"19:12:": "19:22:"}, ("disputed", "Red", (3, 3))),
        # They only seem slower, because of a pause.
        (
            {
                "19:12:": "19:22:",
                '19:11:36: Team "Blue"': '19:21:30: World triggered "Pause_Length" (seconds "600.00")\n'
                'L 04/11/2026 - 19:21:36: Team "Blue"',
            },
            ("recounted", "Blue", (3, 3)),
        ),
        # The log lacks a capture, or the first half.
        ({"19:03:41": None}, ("claimed", "Blue", None)),
        (
            {"19:00:": None, "19:01:": None, "19:03:": None, "19:05:": None, "19:07:41": None},
            ("claimed", "Blue", None),
        ),
    ],
)
def test_stopwatch_goes_by_points_and_then_by_time(change, result):
    text = STOPWATCH.read_text()
    for old, new in change.items():
        kept = (line for line in text.splitlines(keepends=True) if old not in line)
        text = "".join(kept) if new is None else text.replace(old, new)
    assert results(text.encode()) == [result]


def test_half_a_final_score_is_not_taken_for_the_end_of_a_stopwatch_match():
    lines = (LOGS / "tf2-attack-defend.log").read_bytes().splitlines(keepends=True)
    assert results(b"".join(lines[3:12])) == [("claimed", "Blue", None)]


def test_a_pause_has_the_length_that_the_plugin_states():
    pause = ['World triggered "Game_Paused"', 'World triggered "Game_Unpaused"']
    source = Server().rounds("Alder").log(*pause, 'World triggered "Pause_Length" (seconds "14.25")')
    assert [each["duration_ms"] for each in only_match(bytes(source))["pauses"]] == [14_250]


def test_careers_and_tournaments_wait_for_a_ruling_on_a_disputed_match(log):
    match = imported(log, edited(CS2, "score 0:3", "score 3:0"))
    cup = log.session("cup")
    cup.send(
        command(
            "create_competition",
            competition="cup",
            format="single_elimination",
            entrants=["Otters", "Badgers"],
        )
    )
    cup.send(command("start_competition", competition="cup"))
    assert not any(row["wins"] or row["losses"] or row["draws"] for row in log.players())
    with pytest.raises(MatchlogError, match="needs a ruling"):
        competition.report_match(cup, "cup", match)
    match.send(command("rule", match=1, by="referee", reason="the demo shows it", winner="Otters"))
    assert sum(row["wins"] for row in log.players()) == 2
    competition.report_match(cup, "cup", match)
    assert cup.view("competition")["cup"]["standings"][0]["entrant"] == "Otters"


def test_every_report_has_the_same_matches_and_their_verdicts(cli, tmp_path):
    cli("audit", LOGS / "quake3-slots.log", "--html", "page.html")
    verdicts = [each["verdict"] for each in cli.json("audit", "quake3-slots")["matches"]]
    assert verdicts == ["confirmed", "unfinished", "recounted"]
    for shown in (
        (tmp_path / "page.html").read_text(),
        cli("audit", "quake3-slots").stdout,
        cli("sessions").stdout,
    ):
        assert "3 matches" in shown
        assert all(verdict in shown for verdict in verdicts)
