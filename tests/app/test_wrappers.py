"""Console captures, wrapped logs and junk."""

import gzip
import io
import re

import pytest

from matchlog.testing import memory_log
from support import FIXTURES, LOGS, RECORDED, audit_of, codes, figures, imported
from watchers import Watch, append, comparable, events
from wrapping import TIME, WRAPPINGS, file_of, lines_of, record, without_places, wrapped

TF2 = lines_of((LOGS / "tf2-time-limit.log").read_bytes())
FAMILIES = {
    "half-life": TF2,
    "id-tech-3": lines_of((LOGS / "quake3-ctf.log").read_bytes()),
    "unreal": lines_of((LOGS / "ut99-deathmatch.log").read_bytes()),
}
BOOT = [f"Loading module {number}: done" for number in range(40)]
KILL = next(line for line in TF2 if "backstab" in line)
STAMP = KILL[:25]


def kills(audit):
    return figures(audit["matches"][0], "kills", "deaths")


@pytest.mark.parametrize("wrapping", WRAPPINGS)
@pytest.mark.parametrize("family", FAMILIES)
def test_a_wrapped_console_capture_gives_the_same_matches(family, wrapping):
    lines = FAMILIES[family]
    plain, audit = audit_of(file_of(lines)), audit_of(wrapped(BOOT + lines, wrapping))
    assert without_places(audit) == without_places(plain)
    assert audit["source"]["unread_lines"] == plain["source"]["unread_lines"]
    assert audit["source"]["console_lines"] >= len(BOOT)


@pytest.mark.parametrize("size", [1, 300, 9000])
def test_start_up_output_of_any_length_is_counted_and_no_finding(size):
    audit = audit_of(file_of(["x" * 60] * size + TF2))
    assert without_places(audit) == without_places(audit_of(file_of(TF2)))
    assert audit["source"]["console_lines"] == size


def test_the_cases_of_a_capture_and_a_docker_log():
    for name in ("console-boot-output.log", "cs2-docker-json.log"):
        [match] = audit_of(FIXTURES / "cases" / name)["matches"]
        assert (match["score"], match["findings"]) == ({"CT": 2, "TERRORIST": 0}, [])


def test_a_docker_log_that_grows_between_the_parts_of_a_line_gives_the_same_events():
    whole = wrapped(TF2, "docker-json-split")
    with memory_log() as grown, memory_log() as once:
        for end in [found.end() for found in re.finditer(b"\n", whole)][2:]:
            session = imported(grown, whole[:end])
        assert list(session.events()) == list(imported(once, whole).events())


@pytest.mark.parametrize("wrapping", ["docker-json-split", "journal"])
def test_watch_reads_a_wrapped_log_as_import_does(db, log, tmp_path, wrapping):
    whole, path = wrapped(BOOT + FAMILIES["id-tech-3"], wrapping), tmp_path / "console.log"
    path.touch()
    with Watch(db, path) as watch:
        for start in range(0, len(whole), 4001):
            append(path, whole[start : start + 4001])
        watch.reaches(whole.count(b"\n"))
    assert comparable(log.session("s").audit()) == comparable(audit_of(whole))


def test_watch_finds_a_capture_with_long_start_up_output_in_a_folder(db, tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    append(folder / "console.log", *["x" * 300] * 1000, *TF2)
    with Watch(db, folder) as watch:
        watch.reaches(1000 + len(TF2))
    assert len(events(db, "match_ended")) == 1


@pytest.mark.parametrize("wrapping", [None, "compose", "docker-times", "journal", "docker-json"])
def test_text_that_looks_like_a_wrapper_starts_no_line(wrapping):
    forged = [line for each in WRAPPINGS if "split" not in each for line in WRAPPINGS[each](KILL)]
    lines = TF2[:12] + [f"Alder: {line}" for line in forged] + TF2[12:]
    assert kills(audit_of(wrapped(lines, wrapping) if wrapping else file_of(lines))) == kills(
        audit_of(file_of(TF2))
    )


@pytest.mark.parametrize("wrapping", [None, "compose", "docker-times", "journal"])
def test_a_wrapper_is_taken_off_only_once(wrapping):
    quake = FAMILIES["id-tech-3"]
    at = next(number for number, line in enumerate(quake) if "Kill: " in line)
    lines = [*quake[:at], *(WRAPPINGS[each](quake[at])[0] for each in WRAPPINGS), *quake[at:]]
    assert kills(audit_of(wrapped(lines, wrapping) if wrapping else file_of(lines))) == kills(
        audit_of(file_of(quake))
    )


def test_a_line_break_inside_a_record_starts_no_line():
    forged = file_of([record(f"Alder: hello\n{KILL}\n")])
    audit = audit_of(wrapped(TF2[:12], "docker-json") + forged + wrapped(TF2[12:], "docker-json"))
    assert kills(audit) == kills(audit_of(file_of(TF2)))


@pytest.mark.parametrize(
    ("wrapping", "lost"),
    [
        ("compose", f"game-2  | {KILL}"),
        ("docker-json", record(KILL)[:-9]),
        ("journal", "Apr 11 19:00:00 box srcds_run[812]: [141B blob data]"),
        ("docker-times", f"{TIME} {STAMP[:12]}"),
    ],
)
def test_a_log_line_that_cannot_be_trusted_is_unread(wrapping, lost):
    audit = audit_of(wrapped(TF2[:12], wrapping) + file_of([lost]) + wrapped(TF2[12:], wrapping))
    plain = audit_of(file_of(TF2))
    assert kills(audit) == kills(plain)
    assert audit["source"]["unread_lines"] == plain["source"]["unread_lines"] + 1


@pytest.mark.parametrize("has_times", [True, False])
def test_an_arena_servers_console_has_no_clock(has_times):
    data = (RECORDED / "openarena-tdm.log").read_bytes()
    stamped = (re.fullmatch(r" *(\d+):(\d\d) (.*)", line) for line in lines_of(data))
    prefix = "2026-04-11T19:{:0>2}:{}Z " if has_times else ""
    audit = audit_of(file_of(BOOT + [prefix.format(each[1], each[2]) + each[3] for each in stamped if each]))
    [match], [plain] = (
        [each for each in report["matches"] if each["complete"]] for report in (audit, audit_of(data))
    )
    assert (match["score"], codes(match)) == (plain["score"], codes(plain))
    assert figures(match, "kills", "deaths", "score") == figures(plain, "kills", "deaths", "score")


@pytest.mark.parametrize("is_last", [True, False])
def test_a_run_of_mixed_junk_is_stored_once(log, is_last):
    junk = [f"{STAMP}gibberish", "console output", "", f"{STAMP}[META] loaded"] * 5000
    lines = TF2 + junk + ([] if is_last else [KILL])
    session = imported(log, gzip.compress(file_of(lines)))
    audit = session.audit()
    assert [event["line"] for event in session.events(types="line_unread")][-1] == len(TF2) + 1
    assert session.version < 100
    finding = audit["matches"][-1]["findings"][-1]
    assert finding["count"] == audit["source"]["unread_lines"] >= audit["source"]["console_lines"] == 5000
    assert len(finding["lines"]) == 1000 and finding["lines"][-1] - finding["lines"][-2] == 4


def test_the_dates_on_junk_change_no_match_and_store_little(log):
    junk = [f"L 03/14/{year} - 20:00:00: gibberish" for year in (2020, 2030)] * 500
    session = imported(log, file_of(TF2[:20] + junk + TF2[20:]))
    assert session.version == audit_of(file_of(TF2))["version"] + 2
    assert kills(session.audit()) == kills(audit_of(file_of(TF2)))


def test_the_zeros_that_an_emptied_file_begins_with_are_no_part_of_it():
    assert comparable(audit_of(bytes(70_000) + file_of(TF2))) == comparable(audit_of(file_of(TF2)))


def test_the_encoding_is_told_however_the_first_bytes_arrive():
    data = "".join(f"{line}\n" for line in TF2).encode("utf-16")
    members = io.BytesIO(gzip.compress(data[:1]) + gzip.compress(data[1:]))
    assert comparable(audit_of(members)) == comparable(audit_of(data))
