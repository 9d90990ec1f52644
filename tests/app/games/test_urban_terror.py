"""Urban Terror's halves, restarts and rounds. The lines come in the order in which the game writes them."""

import pytest

from support import FIXTURES, audit_of, codes, figures, only_match

SWAPPED = (FIXTURES / "cases" / "urt-swap-roles.log").read_bytes().splitlines(keepends=True)
NAMES = ("Alder", "Birch")
TDM, SURVIVOR, LEADER, HOLD, CTF, BOMB, FREEZE = 3, 4, 5, 6, 7, 8, 10


class Server:
    """Writes a log in which Alder starts in red and Birch in blue."""

    def __init__(self, mode, swaps=0, match_mode=0):
        self.mode, self.lines, self.clock_s, self.teams = mode, [], 0, [1, 2]
        self.settings = (
            rf"\g_gametype\{mode}\g_swaproles\{swaps}\g_matchmode\{match_mode}\g_roundtime\2\g_warmup\15"
            r"\mapname\ut4_quay\gamename\q3urt43"
        )
        self.write(f"InitGame: {self.settings}", "Warmup:")
        for slot in (0, 1):
            self.write(f"ClientConnect: {slot}")
            self.enter(slot)
        self.init_round(14)

    def write(self, *bodies, after=0):
        self.clock_s += after
        self.lines += [f"{self.clock_s // 60:3}:{self.clock_s % 60:02} {body}\n" for body in bodies]

    def enter(self, slot):
        userinfo = rf"n\{NAMES[slot]}\t\{self.teams[slot]}\r\2"
        self.write(f"ClientUserinfoChanged: {slot} {userinfo}", f"ClientBegin: {slot}")

    def init_round(self, after=5):
        self.write(f"InitRound: {self.settings}", after=after)

    def kill(self, slot, after=40):
        names = f"{NAMES[slot]} killed {NAMES[1 - slot]}"
        self.write(f"Kill: {slot} {1 - slot} 19: {names} by UT_MOD_LR300", after=after)

    def play(self, *winners):
        """Each of these slots kills the other, and so wins a point for its team."""
        for count, slot in enumerate(winners):
            has_rounds = self.mode in (SURVIVOR, LEADER, BOMB, FREEZE)
            if count and has_rounds:
                self.init_round()
            self.kill(slot)
            if has_rounds:
                self.write(f"SurvivorWinner: {'Red' if self.teams[slot] == 1 else 'Blue'}")
            elif self.mode == CTF:
                self.write(f"Flag: {slot} 2: team_CTF_redflag")

    def exit(self, red, blue):
        self.write("Exit: Timelimit hit.", f"red:{red}  blue:{blue}")

    def count_down(self, after=10):
        self.init_round(after)
        self.kill(0, after=5)
        self.init_round(9)

    def swap(self):
        self.init_round(16)
        self.teams.reverse()
        for slot, name in enumerate(NAMES):
            self.write(f"Kill: {slot} {slot} 10: {name} killed {name} by MOD_CHANGE_TEAM")
            self.enter(slot)
        self.kill(0, after=5)
        self.init_round(9)

    @property
    def log(self):
        return "".join(self.lines).encode()


def two_halves(mode):
    """Alder wins 4:3, though Birch wins the second half."""
    server = Server(mode, swaps=1)
    server.play(0, 0, 1, 0)
    server.exit(3, 1)
    server.swap()
    server.play(1, 0, 1)
    server.exit(2, 1)
    server.write("ShutdownGame:", after=15)
    return server


@pytest.mark.parametrize("mode", [TDM, SURVIVOR, LEADER, HOLD, CTF, BOMB, FREEZE])
def test_two_halves_are_one_match_in_every_team_mode(mode):
    match = only_match(two_halves(mode).log)
    assert (match["winner"], match["server_score"]) == ("blue", {"red": 3, "blue": 4})
    assert match["verdict"] == ("claimed" if mode in (LEADER, HOLD) else "confirmed")
    assert figures(match, "team", "kills", "deaths") == {"Alder": ("blue", 4, 3), "Birch": ("red", 3, 4)}
    assert (match["changes"], len(match["side_swaps"])) == ([], 1)
    assert set(codes(match)) <= {"score_unsupported"}


def test_a_log_that_stops_before_the_second_ending_has_no_winner():
    for length in range(10, 30):
        match = only_match(b"".join(SWAPPED[:length]))
        assert (match["verdict"], match["winner"], codes(match)) == ("unfinished", None, ["no_ending"])


@pytest.mark.parametrize("mode", [TDM, SURVIVOR])
def test_a_log_without_its_start_never_gives_the_match_to_the_winner_of_one_half(mode):
    lines = two_halves(mode).lines
    first_result = next(number for number, line in enumerate(lines) if "red:" in line)
    last_init = max(number for number, line in enumerate(lines) if "InitRound" in line)
    for start in range(1, last_init + 1):
        match = only_match("".join(lines[start:]).encode())
        assert (match["verdict"], match["winner"]) == ("claimed", "blue" if start <= first_result else None)


def test_match_mode_counts_only_what_follows_both_teams_being_ready():
    server = Server(SURVIVOR, swaps=1, match_mode=1)
    server.play(1, 1, 1)
    server.exit(0, 3)
    server.count_down(16)
    server.play(1, 1)
    server.count_down()
    server.play(0, 0, 1)
    server.exit(2, 1)
    server.swap()
    server.play(1, 1, 1)
    server.count_down()
    server.play(0, 1)
    server.exit(1, 1)
    server.write("score: 1  ping: 9  client: 0 Alder", "score: 1  ping: 9  client: 1 Birch")
    match = only_match(server.log)
    assert (match["verdict"], match["score"]) == ("confirmed", {"red": 2, "blue": 3})
    assert figures(match, "kills") == {"Alder": (3,), "Birch": (2,)}
    assert set(codes(match)) <= {"match_restarted"}


@pytest.mark.parametrize("mode", [TDM, SURVIVOR])
@pytest.mark.parametrize("team_is_empty", [False, True])
def test_a_restart_keeps_the_play_before_it_as_a_match(mode, team_is_empty):
    server = Server(mode)
    server.play(0, 0, 0)
    if team_is_empty:
        server.write("Warmup:", after=9)
        server.init_round(40)
    else:
        server.count_down()
    server.play(1)
    server.exit(0, 1)
    first, second = audit_of(server.log)["matches"]
    assert (first["verdict"], first["score"]) == ("unfinished", {"red": 3, "blue": 0})
    assert (second["verdict"], second["score"]) == ("confirmed", {"red": 0, "blue": 1})


@pytest.mark.parametrize("has_winner_lines", [False, True])
def test_bomb_rounds_are_won_by_the_bomb_and_by_the_clock(has_winner_lines):
    server = Server(BOMB)
    explosion = ["Bomb was planted by 0", "Pop!", "Kill: 0 1 34: Alder killed Birch by UT_MOD_BOMBED"]
    defusal = ["Bomb was planted by 0", "Bomb was defused by 1!"]
    for winner, lines in [("Red", explosion), ("Blue", defusal), ("Blue", [])]:
        server.init_round()
        server.write(*lines, *[f"SurvivorWinner: {winner}"] * has_winner_lines, after=60 if lines else 120)
    server.exit(1, 2)
    match = only_match(server.log)
    assert ([each["winner"] for each in match["rounds"]], codes(match)) == (["red", "blue", "blue"], [])
    assert figures(match, "kills", "deaths") == {"Alder": (0, 0), "Birch": (0, 1)}


def test_a_score_outlasts_a_change_of_team_but_not_a_new_connection():
    server = Server(TDM)
    server.play(0, 1)
    server.write("Kill: 0 0 10: Alder killed Alder by MOD_CHANGE_TEAM")
    server.enter(0)
    server.write("ClientDisconnect: 1", "ClientConnect: 1")
    server.enter(1)
    server.exit(1, 1)
    match = only_match(server.log)
    assert (figures(match, "score"), codes(match)) == ({"Alder": (1,), "Birch": (0,)}, [])


@pytest.mark.parametrize("mode", [TDM, SURVIVOR, CTF, BOMB])
def test_two_halves_on_a_console_without_a_clock(mode):
    match = only_match("".join(line.lstrip().partition(" ")[2] for line in two_halves(mode).lines).encode())
    assert (match["verdict"], match["score"]) == ("confirmed", {"red": 3, "blue": 4})
