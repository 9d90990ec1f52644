"""Damaged input is read, or refused with a sentence. `--long` goes on for two minutes with each kind."""

import io
import json
import re
import time
from contextlib import suppress
from itertools import count
from random import Random

import pytest

from improviser import ODD_VALUES, PLAYERS, REGISTRY, SAID, Improviser
from matchlog import MatchlogError, Refusal
from matchlog.cli.tournament.entrant_files import read_entrants
from matchlog.commands.balancer.settings import SETTING_TYPES
from matchlog.skynet import build_net, draw_net
from matchlog.testing import memory_log
from support import FIXTURES, LOGS, RECORDED, command, configure

LONG_S = 120
NUMBERS = (b"0", b"-1", b"1", b"2", b"1022", b"99999999999", b"9" * 19, b"9" * 30, b"9" * 5000, b"1e999", b"")
NUMBERS += (b"nan", b"inf", b"1e-320", b"0.5", b"1_0", "٣".encode(), "²".encode())
SCRAPS = (
    *(bytes([each]) for each in b"\0\t\n\r \"'(),:;<=>[\\]^{|}\x1b\xff"),
    b"\xef\xbb\xbf",
    b"\xed\xa0\x80",
)
SCRAPS += (b"\\ud800", b"\\u0000", b"null", b"[" * 2000, b"x" * 300, "İß".encode())
ENTRANTS = (
    b'Name,Seed,Rating\nAlder,2,1500\n"Birch, B",1,1620.5\nCedar,,\n',
    b"Spring cup\n\nTeam;Elo\r\nAlder;1500,5\r\nBirch;1400\r\n",
    b"| Player | Seed |\n| Alder | 1 |\n| Birch | 2 |\n",
    b"Alder\nBirch\nCedar\n",
)


@pytest.fixture
def cases(long, request):
    """Each case has a seed of its own, which a failure's output ends with."""

    def numbered(quick):
        deadline = time.process_time() + LONG_S
        for number in count():
            if time.process_time() > deadline if long else number == quick:
                return print(f"{number} cases")
            request.node.user_properties[:] = [("seed", number)]
            yield Random(number)

    yield numbered
    print(request.node.user_properties)


def damaged(chance, data, most=6):
    for _ in range(chance.randint(1, most)):
        lines, at = data.splitlines(keepends=True) or [b""], chance.randint(0, len(data))
        first, second = chance.randrange(len(lines)), chance.randrange(len(lines))
        match chance.randrange(8):
            case 0:
                data = b"".join(lines[:first] + lines[first + chance.choice([1, 1, 5]) :])
            case 1:
                data = b"".join(
                    lines[:first] + lines[second : second + chance.choice([1, 1, 5])] + lines[first:]
                )
            case 2:
                data = data[:at] + chance.choice(SCRAPS) + data[at + chance.randrange(2) :]
            case 3:
                data = data[:at] + data[at + chance.choice([1, 4, 40]) :]
            case 4 | 5:
                data = _replace_one(chance, data, rb"\d+", NUMBERS)
            case _:
                data = _replace_one(chance, data, rb"\w+", [b"", *re.findall(rb"\w+", data)])
    return data


def _replace_one(chance, data, pattern, choices):
    if not (spans := [found.span() for found in re.finditer(pattern, data)]):
        return data
    start, end = chance.choice(spans)
    return data[:start] + chance.choice(choices) + data[end:]


def assert_sound(log, session):
    """Whatever was accepted can be read in every way, as strict JSON."""
    assert log.verify()["ok"]
    assert session.check()["difference"] is None
    views = session.replay()["views"]
    assert {name: session.view(name) for name in views} == views
    everything = [views, session.audit(), list(session.events())]
    json.dumps(everything, allow_nan=False, ensure_ascii=False).encode()


def test_game_logs(cases):
    logs = [path.read_bytes() for path in sorted(LOGS.glob("*.log"))]
    logs += [path.read_bytes()[:6000] for path in sorted(RECORDED.glob("*.log"))]
    for chance in cases(15):
        with memory_log() as log:
            try:
                name = log.import_file(io.BytesIO(damaged(chance, chance.choice(logs), 20)))["session"]
            except MatchlogError as error:
                assert error.code != "unreadable_event"
                assert log.verify()["ok"]
            else:
                assert_sound(log, log.session(name))


def test_maps(cases, tmp_path):
    maps = [path.read_bytes() for path in sorted((FIXTURES / "maps").glob("*.t3d"))]
    for chance in cases(20):
        (tmp_path / "map.t3d").write_bytes(damaged(chance, chance.choice(maps), 3))
        with memory_log() as log:
            try:
                net = build_net(tmp_path / "map.t3d")
            except MatchlogError:
                continue
            session = log.session("s")
            _, reply = session.send_batch([configure("skynet"), net])
            if isinstance(reply, Refusal):
                assert reply.code == "bad_net", reply.message
            else:
                assert "nan" not in re.findall(r"[a-z]+", draw_net(session.view("flight")))


def test_chat(cases):
    for chance in cases(3):
        with memory_log() as log:
            session = log.session("s")
            game = Improviser(chance.random(), session.view)
            session.send_batch(game.opening())
            for _ in range(40):
                value = chance.choice(
                    [*NUMBERS, *SCRAPS, b"red,blue", b'{"a": 1}', b"true", b"kdr_asc_round"]
                )
                text = chance.choice(
                    [
                        f"!set {chance.choice([*SETTING_TYPES])} ".encode() + value,
                        chance.choice(SAID).encode(),
                    ]
                )
                text = (damaged(chance, text, 2) if chance.random() < 0.5 else text).decode(errors="replace")
                said = command("chat", player=chance.choice(PLAYERS[:2]), text=text[:4000])
                reply, _ = session.send_batch([said, game.command() if chance.random() < 0.3 else "{"])
                assert not isinstance(reply, Refusal), reply.message
            assert_sound(log, session)


def test_commands(cases):
    for chance in cases(3):
        with memory_log() as log:
            session = log.session("s")
            game = Improviser(chance.random(), session.view, odd=chance.choice([0, 0.02, 0.2]))
            session.send_batch(game.opening())
            for _ in range(200):
                sent = json.dumps(game.command()).encode()
                [reply] = session.send_batch([damaged(chance, sent, 2) if chance.random() < 0.1 else sent])
                assert not isinstance(reply, Refusal) or reply.code != "invalid_event", (sent, reply.message)
            assert_sound(log, session)
            for system in ("rotation", "strays", "balancer", "performance", "skynet"):
                with suppress(Refusal):
                    session.whatif(system)
            for view in REGISTRY.views:
                session.view(view, version=chance.randint(0, session.version))


def test_exports(cases, tmp_path):
    """A damaged one adds nothing, and one that is taken has the history that it had."""
    exports = {}
    with memory_log() as log:
        log.import_file(LOGS / "ut99-deathmatch.log", session="read")
        opening = Improviser(0, None).opening()[-5:-2]
        log.session("sent").send_batch(each | {"id": number} for number, each in enumerate(opening))
        for name in ("read", "sent"):
            log.session(name).export(tmp_path / "s.jsonl")
            exports[(tmp_path / "s.jsonl").read_bytes()] = list(log.session(name).events())
    for chance in cases(40):
        export = chance.choice(list(exports))
        data = damaged(chance, export, 2) if chance.random() < 0.5 else _with_an_odd_field(chance, export)
        with memory_log() as log:
            try:
                name = log.import_file(io.BytesIO(data))["session"]
            except MatchlogError as error:
                assert error.code != "damaged_database" and not log.sessions(), error.message
                continue
            assert list(log.session(name).events()) == exports[export]
            assert_sound(log, log.session(name))
            log.session(name).export(tmp_path / "s.jsonl")
            assert log.import_file(tmp_path / "s.jsonl")["added"] == 0
            with suppress(MatchlogError), (LOGS / "ut99-deathmatch.log").open("rb") as source:
                log.import_file(io.BytesIO(source.read() * 2), session=name)


def _with_an_odd_field(chance, export):
    records = [json.loads(line) for line in export.splitlines()]
    record = chance.choice([records[0], records[0].get("source") or records[-1], chance.choice(records)])
    record[chance.choice(list(record))] = chance.choice(ODD_VALUES)
    return "".join(json.dumps(each) + "\n" for each in records).encode()


def test_entrants_files(cases, tmp_path):
    for chance in cases(100):
        path = tmp_path / chance.choice(["entrants.csv", "entrants.txt"])
        path.write_bytes(damaged(chance, chance.choice(ENTRANTS), 4))
        with suppress(MatchlogError):
            names = [each.name for each in read_entrants(path, chance.choice([None, None, "1", "2", "Name"]))]
            assert names and all(names) and len(set(names)) == len(names)
            assert not any("\n" in name or "\r" in name for name in names)


def test_a_match_whose_result_line_is_lost_has_the_same_winner_in_every_view(memory_log):
    source = re.sub(rb".*red:\d+ +blue.*\n", b"", (LOGS / "quake3-ctf.log").read_bytes())
    session = memory_log.session(memory_log.import_file(io.BytesIO(source))["session"])
    assert session.view("teams")["round"]["last_winner"] == session.view("scoreboard")["winner"] is not None
