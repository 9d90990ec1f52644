import socket
from importlib.metadata import EntryPoint
from typing import ClassVar

import pytest

from matchlog import MatchlogError
from matchlog.games import Console, Game, Seat, catalogue
from support import LOGS, RECORDED, configure
from watchers import Watch, append, events, lines_read


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("games.log --apply", 2, "--apply needs"),
        ("games.log --rcon 127.0.0.1", 2, "MATCHLOG_RCON_PASSWORD"),
        ("games.log --rcon admin:hunter2@127.0.0.1", 2, "only a host and a port"),
        ("games.log --rcon 127.0.0.1:hunter2", 2, "not an address"),
        ("http://127.0.0.1:1/hunter2", 2, "MATCHLOG_LOG_SECRET"),
        ("udp://0.0.0.0:27500", 2, "Anyone could send"),
        ("udp://127.0.0.1", 2, "needs a port"),
        ("quake3://127.0.0.1", 2, "carries no events"),
        ("games.log --game bf3", 2, "come by rcon"),
        ("frostbyte://127.0.0.1", 2, "did you mean 'frostbite'"),
        ("games.log --move-command {name}", 2, "no field {name}"),
        ("games.log --game tf2 --replies out.json", 2, "different games"),
        ("games.log.gz", 2, "matchlog import"),
        ("games.log --password-file absent", 1, "absent cannot be read"),
        ("absent/games.log", 1, "does not exist"),
        ("games.log --replies absent/out.json", 1, "cannot be written"),
    ],
)
def test_a_mistake_gets_one_sentence(arguments, status, words, cli, db):
    said = cli("watch", *arguments.split(), "--session", "s", status=status).output
    assert words in said and "hunter2" not in said and not db.exists()


def test_a_port_that_is_taken(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        source = f"http://127.0.0.1:{taken.getsockname()[1]}"
        assert "Cannot listen" in cli("watch", source, "--session", "s", status=1).output


def test_a_session_keeps_to_its_game(db, log):
    lines = log.import_file(LOGS / "tf2-time-limit.log", session="s")["lines"]
    with (
        pytest.raises(MatchlogError, match="another game"),
        Watch(db, RECORDED / "openarena-tdm.log") as watch,
    ):
        watch.live()
    assert lines_read(db) == lines


class Chalkboard(Console):
    port = 1
    moves: ClassVar = []

    def __init__(self, link):
        self.moves.clear()

    def players(self):
        return [Seat(name, name.title()) for name in ("alder", "birch", "heron")]

    def move(self, seat, team, squad):
        self.moves.append((seat.id, team))

    def say(self, text, seat):
        pass


def read_line(line):
    match line.split(" ", 2):
        case ["JOIN", player, team]:
            return [{"type": "join", "player": player, "team": team}]
        case ["SAY", player, text]:
            return [{"type": "chat", "player": player, "text": text}]
    return None


GAME = Game("chalk", read_line, Chalkboard)


def test_a_game_from_another_package(db, log, games, monkeypatch):
    monkeypatch.setattr(EntryPoint, "load", lambda entry: GAME)
    monkeypatch.setattr(catalogue, "entry_points", lambda group: [EntryPoint("chalk", "chalk:GAME", group)])
    log.session("s").send(configure("balancer"))
    append(games, "JOIN alder 1", "JOIN birch 2", "SAY alder !move", "NOISE")
    with Watch(db, games.parent, game="chalk", rcon="127.0.0.1", apply=True) as watch:
        watch.live()
        append(games, "SAY birch !move")
        watch.until(lambda: Chalkboard.moves)
        append(games, "JOIN birch 1")
        assert watch.tells("order_closed")[0]["status"] == "done"
        watch.notes_that("for 1 player")
    assert Chalkboard.moves == [("birch", "1")]
    assert events(db, "player_joined")[-1]["player"] == "heron"
    assert log.session("s").audit()["source"]["unread_lines"] == 1
