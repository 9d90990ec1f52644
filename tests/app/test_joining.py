"""Several files in one session, and the same matches however a real log is handed over."""

import gzip
import io
import json
import random
from itertools import pairwise

import pytest
from click.testing import CliRunner

from matchlog import MatchlogError
from matchlog.cli import main
from matchlog.testing import memory_log
from support import LOGS, ROOT, UTF8_LOGS, audit_of, imported, sample, stored_bytes
from watchers import Watch, append, comparable
from wrapping import WRAPPINGS, file_of, lines_of, without_places, wrapped

TF2 = lines_of((LOGS / "tf2-time-limit.log").read_bytes())
THIRDS = [file_of(TF2[:11]), file_of(TF2[11:22]), file_of(TF2[22:])]
SAMPLES = sorted(path.name for path in (ROOT.parent / "shared" / "samples" / "logs").glob("*.log"))
SAVINGS = [
    lambda data: data,
    lambda data: data.removesuffix(b"\n"),
    gzip.compress,
    lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    lambda data: data.decode().encode("utf-8-sig"),
]


def join(log, files, **options):
    return log.import_files(map(io.BytesIO, files), **{"session": "s"} | options)


def in_pieces(lines, chance):
    cuts = [0, *sorted(chance.sample(range(1, len(lines)), 3))]
    pieces = [file_of(lines[start:stop]) for start, stop in pairwise(cuts)]
    saved = [chance.choice(SAVINGS)(piece) if not piece.endswith(b"\n\n") else piece for piece in pieces]
    return [*saved, file_of(lines[cuts[-1] :])]


def assert_same_when_split(lines, chance):
    with memory_log() as whole, memory_log() as split:
        once = imported(whole, file_of(lines), session="s")
        join(split, in_pieces(lines, chance))
        assert list(split.session("s").events()) == list(once.events())
        assert comparable(split.session("s").audit()) == comparable(once.audit())


@pytest.mark.parametrize("path", UTF8_LOGS, ids=lambda path: path.stem)
def test_a_log_split_at_any_lines_and_saved_in_any_ways_is_the_same_source(path):
    assert_same_when_split(lines_of(path.read_bytes()), random.Random(path.name))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_real_log_gives_the_same_matches_however_it_is_handed_over(name, long):
    if not long and sample(name).stat().st_size > 60_000:
        pytest.skip("the larger samples need --long")
    lines, chance = lines_of(sample(name).read_bytes()), random.Random(name)
    data = file_of(lines)
    expected = audit_of(data)
    assert_same_when_split(lines, chance)
    with memory_log() as log:
        for size in [*sorted(chance.sample(range(len(data) // 10, len(data)), 5)), len(data)]:
            grown = imported(log, data[:size])
        assert comparable(grown.audit()) == comparable(expected)
    junk = [f"Loading asset {chance.random()}" for _ in range(chance.randrange(5000))]
    assert without_places(audit_of(file_of(junk + lines))) == without_places(expected)
    for wrapping in WRAPPINGS:
        assert without_places(audit_of(wrapped(junk[:50] + lines, wrapping))) == without_places(expected), (
            wrapping
        )


def test_joining_again_adds_only_what_is_new(log):
    first = join(log, [THIRDS[0], THIRDS[1][:-30]])
    assert join(log, [THIRDS[0], THIRDS[1][:-30]]) == first | {"added": 0}
    added = first["added"] + join(log, THIRDS[:2])["added"] + join(log, THIRDS)["added"]
    assert added == log.session("s").version
    assert comparable(log.session("s").audit()) == comparable(audit_of(file_of(TF2)))
    with pytest.raises(MatchlogError, match="does not continue"):
        join(log, THIRDS[::-1])


@pytest.mark.parametrize(
    "files",
    [
        [THIRDS[0], *THIRDS],
        [*THIRDS, gzip.compress(THIRDS[1])],
        [THIRDS[0], THIRDS[0] + THIRDS[1], b"", THIRDS[2]],
        [file_of(TF2), THIRDS[0]],
        [THIRDS[0][:-20], file_of(TF2)],
    ],
    ids=["twice", "compressed-copy", "longer-copy", "shorter-copy", "cut-copy"],
)
def test_lines_that_an_earlier_file_gave_are_not_counted_again(log, files):
    join(log, files)
    assert comparable(log.session("s").audit()) == comparable(audit_of(file_of(TF2)))


def test_each_file_can_have_its_own_wrapper(log):
    join(log, [THIRDS[0], wrapped(TF2[11:22], "docker-json"), wrapped(TF2[22:], "journal")])
    assert log.session("s").audit()["matches"] == audit_of(file_of(TF2))["matches"]


def test_logs_of_different_games_are_not_joined(log):
    with pytest.raises(MatchlogError, match="different games"):
        join(log, [THIRDS[0], (LOGS / "quake3-ctf.log").read_bytes()])
    assert log.sessions() == []


def test_a_folder_is_joined_oldest_first_without_its_other_files(db, log, tmp_path):
    folder = tmp_path / "logs"
    folder.mkdir()
    contents = [gzip.compress(THIRDS[0]), THIRDS[1], THIRDS[2], b"Notes for the admin\n"]
    for name, content in zip(["a.log.10.gz", "a.log.2", "a.log", "notes.txt"], contents, strict=True):
        (folder / name).write_bytes(content)
    result = CliRunner().invoke(main, ["import", str(folder), "--session", "s", "--json", "--db", str(db)])
    assert [each["code"] for each in json.loads(result.stdout)["skipped"]] == ["not_a_game_log"]
    assert comparable(log.session("s").audit()) == comparable(audit_of(file_of(TF2)))


def test_watch_goes_on_in_the_last_of_the_joined_files(db, log, tmp_path):
    join(log, THIRDS[:2])
    append(tmp_path / "b.log", THIRDS[1], THIRDS[2])
    with Watch(db, tmp_path / "b.log") as watch:
        watch.reaches(len(TF2))
    assert log.session("s").audit()["matches"] == audit_of(file_of(TF2))["matches"]


@pytest.mark.parametrize("known", [[0], [1], [0, 1]])
def test_a_player_who_was_erased_from_one_of_the_files_stays_erased(db, log, known):
    for number in known:
        imported(log, THIRDS[number])
    log.erase("Alder")
    join(log, THIRDS)
    log.close()
    assert b"Alder" not in stored_bytes(db)
