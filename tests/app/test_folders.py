import shutil

import matchlog
from matchlog.importing import folders
from support import ALL_LOGS, FIXTURES, RECORDED


def without_heads(db):
    with matchlog.open_log(db) as log:
        assert log.verify()["ok"]
        return [log.session(each["session"]).audit() | {"head": None} for each in log.sessions()]


def test_reading_ahead_changes_nothing(cli, tmp_path, monkeypatch):
    logs = tmp_path / "logs"
    logs.mkdir()
    for path in (*ALL_LOGS, FIXTURES / "sessions/pit.jsonl", FIXTURES / "director.cfg"):
        shutil.copy(path, logs)
    whole = (RECORDED / "openarena-tdm.log").read_bytes()
    (logs / "a-start-of-the-tdm.log").write_bytes(whole[:9000])
    (logs / "z-copy-of-the-tdm.log").write_bytes(whole)
    cli("import", logs, "--db", "serial.db")
    monkeypatch.setattr(folders, "_WORTH_BYTES", 0)
    monkeypatch.setattr(folders, "_cores", lambda: 2)
    readings = []
    result = folders._result
    monkeypatch.setattr(folders, "_result", lambda future: readings.append(result(future)) or readings[-1])
    cli("import", logs, "--db", "parallel.db")
    assert sum(map(bool, readings)) >= len(ALL_LOGS)
    assert without_heads("parallel.db") == without_heads("serial.db")


def test_reading_ahead_brings_nobody_erased_back(cli, log, tmp_path, monkeypatch):
    whole = (RECORDED / "openarena-tdm.log").read_bytes()
    log.import_file(RECORDED / "openarena-tdm.log")
    log.erase("Dogwood")
    (tmp_path / "start.log").write_bytes(whole[: len(whole) * 3 // 4])
    monkeypatch.setattr(folders, "_WORTH_BYTES", 0)
    monkeypatch.setattr(folders, "_cores", lambda: 2)
    cli("import", "start.log", RECORDED / "openarena-tdm.log")
    assert "Dogwood" not in cli("audit", "start").stdout


def test_an_archive_is_skipped_and_a_copy_does_not_name_the_session(cli, tmp_path):
    logs = tmp_path / "logs"
    logs.mkdir()
    for name in ("final.log", "final - Copy.log"):
        shutil.copy(RECORDED / "openarena-tdm.log", logs / name)
    for kind in ("tar", "gztar"):
        shutil.make_archive(logs / "backup", kind, RECORDED)
    result = cli.json("import", logs)
    assert {each["session"] for each in result["sessions"]} == {"final"}
    assert ["tar archive" in each["message"] for each in result["skipped"]] == [True, True]
