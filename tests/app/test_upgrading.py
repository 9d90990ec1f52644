"""Sessions that the first readers began: going on with them, and superseding them."""

import pytest

import matchlog
from cups import Cup
from matchlog import MatchlogError, competition
from support import FIXTURES, LOGS, RECORDED, audit_of, codes, command, figures, imported, sql
from watchers import Watch

BEGUN = {path.name.removesuffix(".jsonl.gz"): path for path in sorted((FIXTURES / "first-readers").iterdir())}
TF2 = LOGS / "tf2-time-limit.log"
TDM, CTF = ((RECORDED / f"openarena-{mode}.log").read_bytes() for mode in ("tdm", "ctf"))


def results(audit):
    return [
        (match["score"], match["winner"], figures(match, "kills", "deaths")) for match in audit["matches"]
    ]


def rule(session, match=1, **verdict):
    session.send(command("rule", match=match, by="Rowan", reason="a ringer", **verdict))


def rulings(session):
    return [[each["winner"] or "void" for each in match["rulings"]] for match in session.audit()["matches"]]


def names(log):
    return [each["session"] for each in log.sessions()]


@pytest.mark.parametrize("how", ["import", "watch"])
@pytest.mark.parametrize("name", BEGUN)
def test_a_session_of_the_first_readers_goes_on(db, log, name, how):
    session, path = imported(log, BEGUN[name]), LOGS / f"{name}.log"
    published = session.head
    if how == "import":
        assert log.import_file(path)["session"] == "s"
    else:
        with Watch(db, path) as watch:
            watch.reaches(path.read_bytes().count(b"\n"))
    assert results(session.audit()) == results(audit_of(path))
    assert log.verify("s", head=published)["ok"] and session.check()["ok"]


def test_a_file_read_again_is_listed_and_counted_once(any_db):
    with matchlog.open_log(any_db) as log:
        old = imported(log, BEGUN["tf2-time-limit"])
        published = old.head
        for _ in range(2):
            new = imported(log, TF2, again=True)
        assert names(log) == [new.name] == [log.import_file(TF2)["session"]]
        assert [each.get("superseded_by") for each in log.sessions(superseded=True)] == [
            new.name,
            new.name,
            None,
        ]
        assert (old.audit()["superseded_by"], codes(old.audit())) == (new.name, ["superseded"])
        with pytest.raises(MatchlogError, match="read again"):
            rule(old, void=True)
        assert {row["matches"] for row in log.players()} == {1}
        assert log.verify()["ok"] and log.verify("s", head=published)["ok"] and old.check()["ok"]


def test_an_export_and_a_copy_keep_who_supersedes_whom(log, tmp_path):
    old, new = imported(log, TF2), imported(log, TF2, again=True)
    log.copy(tmp_path / "copy.db")
    with matchlog.open_log(tmp_path / "copy.db") as copy, matchlog.open_log(None) as other:
        assert names(copy) == [new.name]
        for session, listed in ((old, "first"), (new, "second")):
            session.export(tmp_path / "export.jsonl")
            other.import_file(tmp_path / "export.jsonl", session=listed)
            assert names(other) == [listed]


def test_a_superseded_session_is_not_watched(db, log):
    imported(log, TF2, session="s")
    imported(log, TF2, again=True)
    with pytest.raises(MatchlogError, match="superseded by"), Watch(db, TF2) as watch:
        watch.live()


def test_rulings_follow_their_matches_to_other_numbers(log, tmp_path):
    paths = [tmp_path / "tdm.log", tmp_path / "ctf.log"]
    for path, data, verdict in zip(paths, (TDM, CTF), ({"winner": "blue"}, {"void": True}), strict=True):
        path.write_bytes(data)
        rule(imported(log, path), **verdict)
    result = log.import_files(paths, session="both", again=True)
    assert (sorted(result["supersedes"]), result["rulings_left"], names(log)) == (["ctf", "tdm"], 0, ["both"])
    assert [each for each in rulings(log.session("both")) if each] == [["blue"], ["void"]]
    assert log.session("both").check()["ok"]


def test_a_ruling_for_a_player_follows_that_player(log):
    duel = RECORDED / "openarena-duel.log"
    old = imported(log, duel)
    loser = old.audit()["matches"][0]["players"][-1]
    rule(old, winner=loser["name"])
    assert rulings(imported(log, duel, again=True))[0] == [loser["account"]]


@pytest.mark.parametrize("again", [True, False])
@pytest.mark.parametrize("name", BEGUN)
def test_an_erasure_holds_under_the_new_readers(db, log, name, again):
    imported(log, BEGUN[name])
    erased, kept, *_ = figures(audit_of(LOGS / f"{name}.log")["matches"][0])
    log.erase(erased)
    shown = figures(imported(log, LOGS / f"{name}.log", again=again).audit()["matches"][0])
    assert kept in shown and erased not in shown
    with sql(db) as database:
        assert not database.execute("SELECT * FROM personal WHERE text = ?", [erased]).fetchall()


def test_a_tournament_result_follows_the_new_reading_and_its_rulings(log):
    cup, old = Cup("single_elimination", ["Red", "Blue"], session=log.session("cup")), imported(log, TDM)
    competition.report_match(cup.session, "cup", old)
    new = imported(log, TDM, again=True)
    for source, code in ((old, "session_superseded"), (new, "already_reported")):
        with pytest.raises(MatchlogError) as refusal:
            competition.report_match(cup.session, "cup", source)
        assert refusal.value.code == code
    competition.follow_rulings(log, cup.session, "cup")
    game = cup.game("Red", "Blue")
    assert (game["winner"], game["match"]["session"]) == ("Red", new.name)
    rule(new, winner="blue")
    competition.follow_rulings(log, cup.session, "cup")
    assert cup.game("Red", "Blue")["winner"] == "Blue"
