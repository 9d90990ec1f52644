"""The consoles' parsers: the notes' byte vectors, real answers, and seeded noise."""

from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlog.engine.draft import Draft
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.games import Link, Seat
from matchlog.games.frostbite import packets as frostbite
from matchlog.games.frostbite.reader import FrostbiteReader
from matchlog.games.half_life import rcon as source
from matchlog.games.id_tech3 import rcon as quake
from matchlog.games.recorder import Recorder
from matchlog.games.wire import BadPacket, inert
from matchlog.projections.matches.unread import UnreadLines
from matchlog.systems import BUILT_IN
from matchlog.watching.streams import logged_line

REGISTRY = Registry(BUILT_IN)
SOURCE_PACKETS = st.builds(source.Packet, st.integers(-1, 2**31 - 1), st.integers(0, 3), st.binary())
FROSTBITE_PACKETS = st.builds(
    frostbite.Packet, st.integers(0, 2**32 - 1), st.lists(st.text(), max_size=5).map(tuple)
)


@pytest.mark.parametrize(
    ("protocol", "packet", "vector"),
    [
        (
            frostbite,
            frostbite.Packet(1, ("version",)),
            "01000000 18000000 01000000 07000000 76657273696f6e 00",
        ),
        (source, source.Packet(7, source.COMMAND, b"status"), "10000000 07000000 02000000 737461747573 0000"),
    ],
)
def test_byte_vectors(protocol, packet, vector):
    assert packet.encode() == bytes.fromhex(vector)
    assert protocol.take_packet(bytearray.fromhex(vector)) == packet


def test_the_hashed_password():
    hashed = frostbite.hashed_password("00112233445566778899AABBCCDDEEFF", "secret")
    assert hashed == "2F3934990793F6B5517404FEB763EA19"


def taken(protocol, data, size):
    buffer, packets = bytearray(), []
    for start in range(0, len(data), size):
        buffer += data[start : start + size]
        while packet := protocol.take_packet(buffer):
            packets.append(packet)
    return packets


@pytest.mark.parametrize(("protocol", "strategy"), [(source, SOURCE_PACKETS), (frostbite, FROSTBITE_PACKETS)])
@given(data=st.data(), size=st.integers(1, 99), at=st.integers(0, 999), noise=st.binary(max_size=4))
def test_packets_survive_any_pieces_and_damage_is_only_ever_refused(
    protocol, strategy, data, size, at, noise
):
    packets = data.draw(st.lists(strategy, min_size=1, max_size=3))
    wire = b"".join(packet.encode() for packet in packets)
    assert taken(protocol, wire, size) == packets
    damaged = wire[: at % len(wire)] + noise + wire[at % len(wire) + len(noise) :]
    with suppress(BadPacket):
        assert sum(len(packet.encode()) for packet in taken(protocol, damaged, size)) <= len(damaged)


@pytest.mark.parametrize(
    "rows",
    [
        " 1     0    0 ^1Bi^2rch Tree      ^7bot                                     16384\n"
        "12    -3   48 7 of 9          ^7192.0.2.1:27960                         25000\n",
        "  1     0    0 ^1Bi^2rch Tree^7        50 bot                       0 16384\n"
        " 12    -3   48 7 of 9^7                0 192.0.2.1:-1234        5813 25000\n"
        " 13     0 ZMBI Gone^7               9000 192.0.2.2:27960         100 25000\n",
    ],
    ids=["ioquake3", "older"],
)
def test_a_quake_status(rows):
    text = f"map: oa_dm3\ncl score ping name address rate\n-- ----- ---- -----\n{rows}\n"
    assert quake.parse_status(text) == [Seat("1", "^1Bi^2rch Tree", bot=True), Seat("12", "7 of 9")]
    assert [quake.parse_status(text[:end]) for end in range(len(text))] == [None] * len(text)


@pytest.mark.parametrize(
    ("rows", "account"),
    [
        (
            '#      3 "A "b" c"  [U:1:5]  01:23  50  0 active 192.0.2.1:27005\n#  4 "Bot" BOT active\n',
            "[U:1:5]",
        ),
        (
            '#  3 1 "A "b" c" STEAM_1:1:2 01:23 50 0 active 786432 192.0.2.1:27005\n#4 "Bot" BOT active 64\n',
            "[U:1:5]",
        ),
        (
            "65535 [NoChan]    0    0 challenging      0unknown ''\n"
            "    3    01:23   50    0     active 786432 192.0.2.1:27005 'A \"b\" c'\n"
            "    4      BOT    0    0     active      0 'Bot'\n",
            None,
        ),
    ],
    ids=["tf2", "csgo", "cs2"],
)
def test_a_source_status(rows, account):
    text = f"players  : 1 humans, 1 bots (24 max)\n{rows}"
    assert source.parse_status(text) == [Seat("3", 'A "b" c', account), Seat("4", "Bot", bot=True)]
    assert source.parse_status(text.replace("1 humans", "2 humans")) is None


NAMES = st.text("ab 1\"^7#.:'", min_size=1, max_size=20).map(str.strip).filter(bool)


@given(NAMES)
def test_no_name_changes_a_seat(name):
    [seat] = quake.parse_status(f"-----\n 3     0   50 {name:15} ^7192.0.2.1:27960   25000\n\n")
    assert (seat.id, seat.bot) == ("3", False)
    row = f'players : 1 humans, 0 bots\n#  3 "{name}" [U:1:5] 01:23 50 0 active 192.0.2.1:27005\n'
    assert source.parse_status(row) == [Seat("3", name, "[U:1:5]")]


@given(st.text('a;"\n\r\0/*%$\\\x85\u2028') | st.text())
def test_no_text_can_start_a_command(text):
    assert inert(text).isprintable()
    assert not [part for part in (";", '"', "//", "/*", "%", "$", "\\") if part in inert(text)]


@given(st.binary(max_size=12), st.binary(max_size=12))
def test_only_the_secret_opens_a_datagram(start, line):
    found = logged_line(b"\xff\xff\xff\xffS" + start + b"L " + line, b"123")
    assert (found is not None) == (start + b"L ").startswith(b"123L ")
    assert logged_line(b"\xff\xff\xff\xffS123L " + line, b"123") == (b"L " + line).rstrip(b"\0")


EVENTS = st.sampled_from(
    "player.onJoin player.onLeave player.onKill player.onChat player.onTeamChange player.onSpawn serverInfo "
    "server.onLevelLoaded server.onRoundOver server.onRoundOverTeamScores admin.listPlayers".split()
)
WORDS = st.lists(
    st.sampled_from(["", "0", "1", "2", "-1", "2.5", "name", "guid", "Alder", "#1"]), max_size=12
)


@given(st.lists(st.tuples(EVENTS, WORDS), max_size=15))
def test_any_frostbite_event_is_read_or_counted(sent):
    with closing(Store(None)) as store:
        draft = Draft(store, REGISTRY, "s", REGISTRY.projections)
        lines = [str([0, [event, *words]]).replace("'", '"') for event, words in sent]
        reader = FrostbiteReader(Recorder(draft), None)
        unread = reader.read_lines(lines, 1)
        assert [REGISTRY.checked(event) for event in draft.unsaved] == draft.unsaved
        draft.state[UnreadLines].complete(reader.memory.open_run)
        assert unread == sum(each.count for each in draft.state[UnreadLines].findings())


def test_a_link_does_not_show_its_password():
    assert "hunter2" not in repr(Link("127.0.0.1", 1, "hunter2"))
