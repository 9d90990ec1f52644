"""Makes fixtures/format-1. Run it as `python tests/freezing.py`.

It keeps every stored byte, adds an export for event types that have no sample, and writes the views and
the shapes anew. With `--afresh` it replaces everything, which is only right before the format's release.
"""

import gzip
import json
import shutil
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from improviser import COURSE, FIELD, PLAYERS, REGISTRY, Improviser
from matchlog.engine.digests import conceal
from matchlog.engine.draft import Draft
from matchlog.engine.store import Store
from matchlog.log import Log
from matchlog.testing import memory_log
from shapes import breaks, shape_of
from support import FIXTURES, LOGS, command, configure, hero, joins

FROZEN = FIXTURES / "format-1"
# Sentences are made on display, and may be reworded.
_WORDING = ("message", "why")


def exports():
    return {path.name.removesuffix(".jsonl.gz"): path for path in sorted(FROZEN.glob("*.jsonl.gz"))}


def stored(name):
    path = FROZEN / name
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def sampled_types():
    records = (json.loads(line) for path in exports().values() for line in _lines(path))
    return {record["type"] for record in records if record["record"] == "event"}


def broken_shapes():
    problems = []
    for tag, shape in stored("shapes.json").items():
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


def _rare_moves():
    """Yields the time that passes before each command."""
    yield 0, configure("balancer", admin_list=["alder"], wait_death=True, warn_msg_total_time=5)
    for player, team in zip(PLAYERS, "11112", strict=False):
        yield 0, command("join", player=player, team=team)
    yield 16_000, command("join", player="hazel", team="2")
    yield 0, command("join", player="larch", team="2")
    yield 2000, command("leave", player="larch")
    yield 20_000, command("join", player="larch", team="2")
    yield 2000, command("leave", player="larch")
    yield 0, command("chat", player="alder", text="!get teams")
    yield 0, command("balance", kind="live", by="alder")
    yield 61_000, configure("balancer", virtual_mode=True)
    yield 0, command("balance", kind="round")
    yield 0, configure("balancer", virtual_mode=False, balance_live=False, balance_round=False)
    yield 0, command("chat", player="alder", text="!move birch")
    yield 0, command("fail_move", player="birch", error="TeamIsFull")
    yield 0, command("report_progress", percent=40)
    yield 0, command("report_score", player="cedar", score=120)


def _rare_fights():
    yield 0, configure("rotation", extra={"title": "none"})
    yield 0, configure("strays")
    yield 0, command("set_extra", player="birch", values={"title": "champion"})
    yield 0, command("sit_out", player="elm")
    yield 0, command("sit_in", player="elm")
    yield 0, command("seat_fight")
    yield 0, command("void_fight", by="referee", reason="A false start.")
    yield 0, hero(1, "cedar", alive=False)
    yield 0, hero(1, "cedar", alive=True)
    yield 0, hero(2, "cedar")
    yield 1500, hero(1, "elm")
    yield 1500, hero(3, None)
    yield 9000, hero(3, None, alive=True)


def _rare_games():
    def in_cup(type, **fields):
        return 1000, command(type, competition="cup", **fields)

    yield in_cup(
        "create_competition", format="swiss_round", entrants=PLAYERS[:4], options={"own_pairing": True}
    )
    yield in_cup("change_competition", options={"best_of": 3})
    yield in_cup("seed_competition", ratings={"elm": 1500})
    yield in_cup("start_competition")
    yield in_cup("pair_round", pairs=[PLAYERS[:2], PLAYERS[2:4]])
    yield in_cup("withdraw", entrant="elm", by="referee", reason="Did not turn up.")
    yield in_cup("reinstate", entrant="elm")
    yield in_cup("report_leg", game=1, winner=None)


def _rare_flights():
    yield 0, configure("skynet", last_attack_chance=0)
    learnt = [{"position": FIELD[1]["position"], "attempts": 3, "deaths": 1}]
    yield 0, command("load_net", nodes=FIELD, goals=[{"name": "flag", "node": 2}], learnt=learnt)
    yield 0, command("launch_bot", player="fir", node=0)
    yield 900, command("reach_node", player="fir")
    yield 0, command("report_enemies", player="fir")
    yield 0, command("load_net", nodes=COURSE)
    yield 0, command("start_race")
    yield 5000, command("end_race")


def _send_rare_commands(log):
    session, at_ms = log.session("rare"), 0
    steps = [*_rare_moves(), *_rare_fights(), *_rare_games(), *_rare_flights()]
    for number, (wait_ms, sent) in enumerate(steps):
        at_ms += wait_ms
        session.send(sent | {"at_ms": at_ms, "id": f"c{number}"})
    session.send(command("join", player="gone", name="Gone"), clock=True)
    log.erase("gone")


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


def _import_logs(log):
    """Only those that bring a new type of event."""
    for path in sorted(LOGS.glob("*.log")):
        with memory_log() as trial:
            trial.import_file(path)
            if _types_in(trial) - _types_in(log):
                log.import_file(path)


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
    (FROZEN / name).write_bytes(gzip.compress(data, mtime=0) if name.endswith(".gz") else data)


def _add_samples(scratch, is_first):
    with closing(Store(scratch / "log.db", seed="format-1")) as store:
        log = Log(store, REGISTRY)
        if is_first:
            log.simulate("evening", seed=1, events=1050)
            _send_rare_commands(log)
            _import_logs(log)
        if "season" not in exports():
            _send_season_commands(log)
        if missing := REGISTRY.events.keys() - sampled_types() - _types_in(log):
            _declare(store, f"declared-{sum(name.startswith('declared') for name in exports()) + 1}", missing)
        for each in log.sessions():
            log.session(each["session"]).export(scratch / "export.jsonl")
            _write(f"{each['session']}.jsonl.gz", (scratch / "export.jsonl").read_bytes())
    if is_first:
        _write("log.db.gz", (scratch / "log.db").read_bytes())


def freeze(afresh):
    if afresh:
        shutil.rmtree(FROZEN, ignore_errors=True)
        FROZEN.mkdir()
    elif problems := broken_shapes():
        sys.exit("\n".join(["Stored events could no longer be read as they were:", *problems]))
    with tempfile.TemporaryDirectory() as scratch:
        _add_samples(Path(scratch), afresh)
    with memory_log() as log:
        seen = {
            name: seen_in(log.session(log.import_file(path)["session"])) for name, path in exports().items()
        }
    _write("views.json.gz", json.dumps(seen).encode())
    lines = (
        f"{json.dumps(tag)}: {json.dumps(shape_of(kind))}" for tag, kind in sorted(REGISTRY.events.items())
    )
    _write("shapes.json", ("{\n" + ",\n".join(lines) + "\n}\n").encode())
    print(f"{FROZEN} has {len(sampled_types())} types of event in {len(seen)} sessions.")


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--afresh"]):
        sys.exit(__doc__)
    freeze(afresh=bool(sys.argv[1:]))
