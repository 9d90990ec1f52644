"""Adds to fixtures/additions. Run it as `python tests/freezing.py`.

It keeps every stored byte, adds an export for event types that have no sample, and writes today's views and
shapes anew. It never writes to fixtures/format-1, which is released.
"""

import gzip
import json
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from improviser import PLAYERS, REGISTRY, Improviser
from matchlog.engine.digests import conceal
from matchlog.engine.draft import Draft
from matchlog.engine.store import Store
from matchlog.log import Log
from matchlog.testing import memory_log
from shapes import breaks, shape_of
from support import FIXTURES, command, joins

FROZEN = FIXTURES / "format-1"
ADDITIONS = FIXTURES / "additions"
# Sentences are made on display, and may be reworded.
_WORDING = ("message", "why")


def exports():
    paths = (path for folder in (FROZEN, ADDITIONS) for path in sorted(folder.glob("*.jsonl.gz")))
    return {path.name.removesuffix(".jsonl.gz"): path for path in paths}


def stored(name, folder=ADDITIONS):
    path = folder / name
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def sampled_types():
    records = (json.loads(line) for path in exports().values() for line in _lines(path))
    return {record["type"] for record in records if record["record"] == "event"}


def broken_shapes():
    problems = []
    for tag, shape in [*stored("shapes.json", FROZEN).items(), *stored("shapes.json").items()]:
        kind = REGISTRY.events.get(tag)
        problems += breaks(shape, shape_of(kind), tag) if kind else [f"{tag} is gone"]
    return problems


def seen_in(session):
    """What a reader of the session sees. The last digits of a float can differ from machine to machine."""
    seen = {"head": session.head, "views": session.replay()["views"], "audit": session.audit()["matches"]}
    return json.loads(
        json.dumps(seen),
        parse_float=lambda text: round(float(text), 6),
        object_hook=lambda fields: {name: fields[name] for name in fields if name not in _WORDING},
    )


def _lines(path):
    return gzip.decompress(path.read_bytes()).splitlines()


def _send_season_commands(log):
    def in_cup(type, **fields):
        return command(type, competition="cup", **fields)

    log.session("season").send_batch(
        [
            in_cup("create_competition", format="snake", entrants=PLAYERS[:3]),
            in_cup("set_roster", entrant=PLAYERS[0], accounts=["[U:1:1]"], since="2026-03-01"),
            in_cup("start_competition"),
            in_cup("schedule_games", round=1, local_time="2026-03-01 19:00"),
            *(in_cup("report_result", game=game, winner=PLAYERS[1]) for game in (1, 2)),
            *(in_cup("correct_result", game=1, winner=winner) for winner in (PLAYERS[2], PLAYERS[1])),
        ]
    )


def _types_in(log):
    return {event["type"] for each in log.sessions() for event in log.session(each["session"]).events()}


def _declare(store, session, tags):
    """Events that nothing here gives rise to, made up from their declarations."""
    Log(store, REGISTRY).session(session).send_batch(joins(PLAYERS))
    for tag in sorted(tags):
        for seed in range(100):
            with suppress(LookupError, msgspec.ValidationError), store.writing(session):
                draft = Draft(store, REGISTRY, session, REGISTRY.projections)
                draft.add(_made_up(tag, seed, draft))
                draft.save(draft.state.version)
                break
        else:
            sys.exit(f"No {tag} could be made up, so add the commands for one to {__file__}.")
    print(f"Made up from their declarations: {', '.join(sorted(tags))}.")


def _made_up(tag, seed, draft):
    def with_text(fields):
        if "$personal" not in fields:
            return fields
        draft.keep(row := conceal(fields["$personal"], draft.store.new_salt()))
        return {"$personal": row.digest}

    fields = Improviser(seed, None).value(msgspec.inspect.type_info(REGISTRY.events[tag]), tag)
    fields = json.loads(json.dumps(fields), object_hook=with_text)
    return REGISTRY.decoder.decode(json.dumps(fields | {"type": tag, "at_ms": 0, "line": None}))


def _write(name, data):
    (ADDITIONS / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)


def _add_samples(scratch):
    with closing(Store(scratch / "log.db", seed="format-1")) as store:
        log = Log(store, REGISTRY)
        if "season" not in exports():
            _send_season_commands(log)
        if missing := REGISTRY.events.keys() - sampled_types() - _types_in(log):
            _declare(store, f"declared-{sum(name.startswith('declared') for name in exports()) + 1}", missing)
        for each in log.sessions():
            log.session(each["session"]).export(scratch / "export.jsonl")
            _write(f"{each['session']}.jsonl.gz", (scratch / "export.jsonl").read_bytes())


def freeze():
    if problems := broken_shapes():
        sys.exit("\n".join(["Stored events could no longer be read as they were:", *problems]))
    with tempfile.TemporaryDirectory() as scratch:
        _add_samples(Path(scratch))
    with memory_log() as log:
        seen = {
            name: seen_in(log.session(log.import_file(path)["session"])) for name, path in exports().items()
        }
    _write("views.json.gz", json.dumps(seen).encode())
    lines = (
        f"{json.dumps(tag)}: {json.dumps(shape_of(kind))}" for tag, kind in sorted(REGISTRY.events.items())
    )
    _write("shapes.json", ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    print(f"The fixtures have {len(sampled_types())} types of event in {len(seen)} sessions.")


if __name__ == "__main__":
    freeze()
