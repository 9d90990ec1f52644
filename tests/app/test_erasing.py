import io
import json
import random
from contextlib import closing

import pytest

import matchlog
from matchlog.engine.store import Store
from support import ALL_LOGS, LOGS, command, configure, imported, joins, sql, stored_bytes, tamper

ACCOUNT = "STEAM_0:1:4242424"
THEIRS = [ACCOUNT, "76561197968750577", "Quillwort", "Spleenwort", "FERNCLAN", "my own words", "a taunt"]
CS2 = LOGS / "cs2-restored-round.log"


class Listed(matchlog.Event, frozen=True, tag="test.listed"):
    names: list[matchlog.Personal]
    by: matchlog.Player | None = None


class Lists(matchlog.Projection):
    name = "test.lists"

    def __init__(self, state):
        super().__init__(state)
        self.names = []

    @matchlog.handles(Listed)
    def add(self, event):
        self.names += map(self.state.text, event.names)

    def view(self):
        return list(self.names)


class List(matchlog.Command, frozen=True, tag="test.list"):
    names: list[str]
    by: str | None = None

    def decide(self, context):
        by = self.by and matchlog.known_player(context, self.by).number
        return [Listed([context.personal(name) for name in self.names], by)]


MOD = matchlog.System("test", [Listed], [List], [Lists])
KILL = command("kill", killer=ACCOUNT, victim="birch", id=f"kill by {ACCOUNT}")


def open_log(db):
    return matchlog.open_log(db, systems=[MOD])


@pytest.fixture
def log(db):
    with open_log(db) as opened:
        yield opened


def fill(log):
    for name, commands in {
        "friday": [
            command("join", player=ACCOUNT, name="Quillwort", clan="FERNCLAN"),
            command("join", player="birch", name="Birch"),
            command("start_match"),
            command("chat", player=ACCOUNT, text="my own words", id=1),
            command("chat", player="birch", text="well played", id=2),
            KILL,
            List(["a taunt"], by=ACCOUNT),
            command("rule", match=1, by="Quillwort", reason="a late start", void=True),
        ],
        "saturday": [
            configure("rotation"),
            command("join", player="76561197968750577", name="Spleenwort"),
            *joins(["birch", "cedar"]),
            command("seat_fight", size=1),
            command("settle_fight", winner=0),
        ],
        "cup": [List(["^1quillwort", "[U:1:8484849]", "team_Spleenwort", "Birch"])],
        "untouched": joins(["birch"]),
    }.items():
        for each in commands:
            log.session(name).send(each)


def found_in(data, texts=THEIRS):
    data = data if isinstance(data, bytes) else repr(data).encode()
    return [text for text in texts if text.lower().encode() in data.lower()]


def test_nothing_of_the_player_is_left_and_everything_still_works(any_db, tmp_path):
    with open_log(any_db) as log, open_log(None) as other:
        fill(log)
        before = {each["session"]: each["head"] for each in log.sessions()}
        assert found_in(stored_bytes(any_db)) == THEIRS
        result = log.erase("quillwort")
        assert [tuple(each.values()) for each in result["sessions"]] == [
            ("friday", ["#1"], 6),
            ("saturday", ["#1"], 2),
            ("cup", [], 3),
        ]
        assert (result["scrubbed"], found_in(stored_bytes(any_db), [*THEIRS, "8484849"])) == (True, [])
        assert log.session("cup").view("test.lists") == [None, None, None, "Birch"]
        assert log.session("untouched").head == before["untouched"]
        friday = log.session("friday")
        player = friday.audit()["matches"][0]["players"][0]
        assert (player["name"], player["account"], player["kills"]) == ("#1", "#1", 1)
        assert [event["text"] for event in friday.events(types="chat_sent")] == [None, "well played"]
        for name, head in before.items():
            assert log.verify(name, head=head)["ok"] and log.session(name).check()["ok"]
            log.session(name).export(tmp_path / "s.jsonl")
            assert found_in((tmp_path / "s.jsonl").read_bytes()) == []
            assert imported(other, tmp_path / "s.jsonl").replay() == log.session(name).replay()


def test_sessions_held_open_elsewhere_drop_the_text(any_db):
    with open_log(any_db) as log, open_log(any_db) as other:
        fill(log)
        held, show = log.session("friday"), command("show", view="roster")
        follower = held.events(after=held.version - 1, follow=True)

        def seen():
            return [held.view("scoreboard"), held.view("roster", version=3), held.send(show), next(follower)]

        assert all(map(found_in, seen()))
        other.erase(ACCOUNT)
        assert found_in(seen()) == []
        held.send(command("leave", player="#1"))
        assert next(follower)["player"] == "#1"
        assert held.send(command("join", player=ACCOUNT)).events[0]["player"] == ACCOUNT


def test_a_retry_is_still_known_though_no_guess_can_be_tried_against_its_receipt(db, log):
    fill(log)
    log.erase(ACCOUNT)
    friday = log.session("friday")
    version = friday.version
    assert friday.send(KILL).events[0]["killer"] == "#1"
    assert friday.send_batch([command("chat", player="birch", text="other", id=2)])[0].code == "id_reused"
    assert friday.version == version
    with sql(db) as database:
        assert database.execute("SELECT id FROM commands WHERE digest <> ''").fetchall() == [("2",)]


def test_a_namesake_keeps_their_name(log):
    log.session("s").send_batch([command("join", player=each, name="Sam") for each in ("a1", "a2")])
    log.session("theirs").send_batch([command("join", player="a2", name="Sam"), List(["Sam"])])
    with pytest.raises(matchlog.MatchlogError, match="'a1', 'a2'"):
        log.erase("Sam")
    assert [each["session"] for each in log.erase("a1")["namesakes"]] == ["s", "theirs"]
    assert [player["name"] for player in log.session("s").view("roster")["players"]] == ["#1", "Sam"]
    assert log.session("theirs").view("test.lists") == ["Sam"]


def test_someone_outside_the_roster_is_erased_even_without_the_mod(db, log):
    log.session("cup").send(List(["Quillwort", "Birch"]))
    with matchlog.open_log(db) as plain:
        plain.erase("Quillwort")
    assert log.session("cup").view("test.lists") == [None, "Birch"]


def test_an_erasure_excuses_only_what_it_lists(db, log, tmp_path):
    fill(log)
    log.erase(ACCOUNT)
    log.session("friday").export(tmp_path / "s.jsonl")
    lines = [json.loads(line) for line in (tmp_path / "s.jsonl").read_bytes().splitlines()]
    del lines[3]["personal"]
    with open_log(None) as other, pytest.raises(matchlog.MatchlogError, match=r"line 4, event 3 .* deleted"):
        imported(other, "\n".join(map(json.dumps, lines)).encode())
    tamper(db, "DELETE FROM personal WHERE text = 'well played'")
    assert "deleted" in log.verify("friday")["problems"][0]


def test_exports_bring_nothing_back_and_carry_an_erasure_on(db, log, any_db, tmp_path):
    older, newer = tmp_path / "older.jsonl", tmp_path / "newer.jsonl"
    fill(log)
    log.session("friday").export(older)
    log.erase(ACCOUNT)
    log.session("friday").export(newer)
    assert log.import_file(older)["added"] == 0
    assert imported(log, older, again=True).view("roster") == log.session("friday").view("roster")
    with open_log(any_db) as other:
        other.import_file(older)
        assert imported(other, newer).head == log.session("friday").head
        assert found_in(stored_bytes(db) + stored_bytes(any_db)) == []
        assert log.verify()["ok"] and other.verify()["ok"]


def views(session):
    """Erasures are events, so versions depend on when they were made."""

    def without_versions(value):
        if isinstance(value, dict):
            return {key: without_versions(part) for key, part in value.items() if "version" not in key}
        return list(map(without_versions, value)) if isinstance(value, list) else value

    chat = [event["text"] for event in session.events(types="chat_sent")]
    return without_versions(session.replay()["views"]), chat


@pytest.mark.parametrize(
    "path", [path for path in ALL_LOGS if "utf16" not in path.name], ids=lambda p: p.name
)
def test_a_server_log_read_on_or_again_is_as_if_erased_at_its_end(path):
    lines = path.read_bytes().splitlines(keepends=True)
    with open_log(None) as whole, open_log(None) as pieces:
        expected = imported(whole, path, session="s")
        whole.erase("#1", session="s")
        joined = next(expected.events(types="player_joined"))["line"]
        imported(pieces, b"".join(lines[: max(joined, len(lines) // 3)]), session="s")
        pieces.erase("#1", session="s")
        for end in (2 * len(lines) // 3, None):
            grown = imported(pieces, b"".join(lines[:end]), session="s")
        assert views(grown) == views(expected) == views(imported(pieces, path, again=True))
        assert pieces.verify()["ok"] and grown.check()["ok"]


def test_no_reading_of_the_file_writes_the_name_again_but_an_unrelated_file_does(db, log):
    text = CS2.read_bytes().replace(b"Alder", b"Quillwort")
    text = b"".join(line for line in text.splitlines(keepends=True) if b'" say "' not in line)
    imported(log, text[:-400])
    log.erase("Quillwort")
    for source, again in ((text, False), (text, True), (text[:-800], False)):
        assert log.import_file(io.BytesIO(source), again=again)["added"]
        assert found_in(stored_bytes(db)) == []
    imported(log, text[:-900].replace(b"Birch", b"Rowan"))
    assert found_in(stored_bytes(db)) == ["Quillwort"]


def test_rows_that_moved_between_pages_leave_no_copies(db, log, monkeypatch):
    monkeypatch.setattr("matchlog.engine.erasures._DIGESTS_PER_EVENT", 40)
    chance, session = random.Random(1), log.session("s")
    session.send_batch(joins("ab"))
    for _ in range(10):
        session.send_batch(
            command("chat", player=player, text=f"said by {player} " * chance.randrange(1, 12))
            for player in chance.choices("ab", k=200)
        )
    log.erase("a")
    assert found_in(stored_bytes(db), ["said by a", "said by b"]) == ["said by b"]
    assert log.verify()["ok"]
    assert max(event["texts"] for event in session.events(types="player_erased")) == 40


def test_a_long_read_delays_the_scrubbing_and_the_user_is_told(cli, any_db, monkeypatch):
    for store in ("sqlite", "postgres")[: 1 + isinstance(any_db, str)]:
        monkeypatch.setattr(f"matchlog.engine.stores.{store}.SCRUB_TIMEOUT_S", 0)
    with open_log(any_db) as log, closing(Store(any_db)) as reader:
        fill(log)
        with reader.reading():
            reader.heads()
            assert "--scrub" in cli("erase", ACCOUNT, "--yes", "--db", any_db, status=1).stderr
        monkeypatch.undo()
        assert cli.json("erase", "--scrub", "--db", any_db) == {"scrubbed": True}
        assert found_in(stored_bytes(any_db)) == ["a taunt"], "the command line has not loaded the mod"


def test_a_session_named_after_the_player_is_reported_or_renamed(cli, any_db):
    with open_log(any_db) as log:
        held = log.session("Quillwort_vs_birch")
        held.send_batch(joins(["quillwort", "birch"]))
        assert "without --rename" in cli("erase", "quillwort", "--yes", "--db", any_db).stdout
        assert "is now erased_vs_birch" in cli("erase", "quillwort", "-y", "--rename", "--db", any_db).stdout
        assert (found_in(stored_bytes(any_db)), log.verify("erased_vs_birch")["ok"]) == ([], True)
        assert held.send(command("join", player="birch")).version == 2


@pytest.mark.parametrize("answer", ["", "n\n"])
def test_it_asks_first(cli, log, answer):
    fill(log)
    before = log.sessions()
    asked = cli("erase", "Spleenwort", input=answer, status=1)
    assert "Names: Quillwort, Spleenwort" in asked.stderr
    assert "friday has text from a mod that is not installed" in asked.stderr
    assert cli.json("erase", "Spleenwort", "--dry-run")["erased"] is False
    assert log.sessions() == before
    assert "Erased 10 texts in 3 sessions." in cli("erase", "Spleenwort", input="y\n").stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["nobody"], 1, "Nobody in the log"),
        (["#1"], 1, "--session"),
        (["#9", "--session", "friday"], 1, "Nobody in session"),
        (["birch", "--session", "cup"], 1, "Nobody in session"),
        (["birch", "--session", "monday"], 1, "no session"),
        (["^1"], 1, "Nobody"),
        ([" "], 2, "PLAYER"),
    ],
)
def test_what_names_nobody_changes_nothing(cli, log, arguments, status, cause):
    fill(log)
    before = log.sessions()
    assert cause in cli("erase", *arguments, "--yes", status=status).stderr
    assert log.sessions() == before


def test_check_says_when_an_outcome_may_have_rested_on_erased_text(log, cli):
    session = log.session("s")
    session.send(configure("balancer", admin_list=["alder"], quiet_mode=True))
    session.send_batch(command("join", player=player, team="1") for player in ("alder", "birch"))
    session.send(command("tick", at_ms=16_000))
    cli("check", "s")
    log.erase("alder")
    assert "erased since" in cli("check", "s", status=1).stderr
