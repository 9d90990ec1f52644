"""Real processes on each store: racing writers, a restarted server and `kill -9`. `--long` does more."""

import json
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

import matchlog
from support import command, joins, sql

WRITERS = "abcd"


class Sender:
    """A `matchlog send` that is fed as a game would feed it, until it is stopped or dies."""

    def __init__(self, process, commands, burst):
        self.process = process
        self.acknowledged = []
        self.stopping = False
        self._thread = threading.Thread(target=self._feed, args=(commands, burst), daemon=True)
        self._thread.start()

    def _feed(self, commands, burst):
        with suppress(BrokenPipeError), self.process.stdin as pipe:
            while not self.stopping:
                pipe.write("".join(json.dumps(next(commands)) + "\n" for _ in range(burst)).encode())
                pipe.flush()
                for _ in range(burst):
                    if not (line := self.process.stdout.readline()).endswith(b"\n"):
                        return
                    self.acknowledged += json.loads(line)["events"]

    def await_more(self, replies):
        wanted, deadline = len(self.acknowledged) + replies, time.monotonic() + 120
        while len(self.acknowledged) < wanted:
            assert self._thread.is_alive() and time.monotonic() < deadline
            time.sleep(0.002)

    def finish(self):
        self.stopping = True
        self._thread.join()
        return self.process.wait()


@contextmanager
def running(db, *arguments):
    program = [sys.executable, "-m", "matchlog", *arguments, "--db", db]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def chatter(player, first=0, ids=False):
    for number in count(first):
        text = f"{player}{number}"
        yield command("chat", player=player, text=text, id=text if ids else None)


def race(db, sessions, disturb):
    """The commands have no ids, so only the store can keep a repeat from doubling them."""
    with matchlog.open_log(db) as log, ExitStack() as stack:
        for session in sessions:
            log.session(session).send_batch(joins(WRITERS))
        after = log.session("s").version
        follower = stack.enter_context(
            running(db, "events", "s", "--follow", "--json", f"--after={after - 1}")
        )
        follower.stdout.readline()
        senders = [
            Sender(stack.enter_context(running(db, "send", session)), chatter(player), burst)
            for player, session, burst in zip(WRITERS, sessions, (1, 1, 3, 5), strict=True)
        ]
        disturb(senders)
        assert [sender.finish() for sender in senders] == [0] * 4
        for session in set(sessions):
            mine = [sender for sender, name in zip(senders, sessions, strict=True) if name == session]
            acknowledged = sorted((e for each in mine for e in each.acknowledged), key=lambda e: e["version"])
            assert list(log.session(session).events(after=after)) == acknowledged
            assert [event["version"] - after for event in acknowledged] == [*range(1, len(acknowledged) + 1)]
            assert set(Counter(event["text"] for event in acknowledged).values()) == {1}
            if session == "s":
                assert [json.loads(follower.stdout.readline()) for _ in acknowledged] == acknowledged
        assert log.verify()["ok"]
    print(f"{sum(len(sender.acknowledged) for sender in senders)} commands acknowledged")


def all_carry_on(senders, replies):
    for sender in senders:
        sender.await_more(replies)


def test_four_writers_on_one_session_and_a_follower_miss_and_double_nothing(any_db, long):
    race(any_db, "ssss", lambda senders: all_carry_on(senders, 1000 if long else 10))


def test_restarting_postgres_under_load_loses_nothing_and_everyone_carries_on(new_db, postgres, long):
    def restart(senders):
        all_carry_on(senders, 5)
        for mode in ("immediate", "fast") * (10 if long else 1):
            postgres.stop(mode)
            postgres.start()
            all_carry_on(senders, 50 if long else 5)

    race(new_db("postgres"), "ssst", restart)


def test_a_reader_that_tails_seq_over_all_sessions_misses_nothing(new_db, long):
    def write(session):
        with matchlog.open_log(db) as log:
            opened = log.session(session)
            for at_ms in range(1, ticks + 1):
                opened.send(command("tick", at_ms=at_ms))

    db, ticks, seen = new_db("postgres"), 1000 if long else 25, [0]
    # They also race to make the tables.
    writers = [threading.Thread(target=write, args=[session]) for session in WRITERS]
    for writer in writers:
        writer.start()
    with matchlog.open_log(db) as log, sql(db) as database:
        assert log.wait({"a": 0}, 60)
        writing = True
        while writing:
            writing = any(writer.is_alive() for writer in writers)
            new = database.execute("SELECT seq FROM events WHERE seq > %s ORDER BY seq", [seen[-1]])
            seen += [seq for (seq,) in new]
    assert seen == list(range(4 * (ticks + 1) + 1))


def test_kill_9_at_random_moments_loses_nothing_acknowledged(any_db, long):
    """Each new process is sent again what had no reply, as a game would do."""
    chance, acknowledged, unanswered = random.Random(9), [], 0
    with matchlog.open_log(any_db) as log:
        log.session("s").send_batch(joins("a"))
    for _ in range(100 if long else 2):
        with running(any_db, "send", "s") as process:
            sender = Sender(process, chatter("a", len(acknowledged), ids=True), chance.choice([1, 1, 7, 40]))
            sender.await_more(1)
            time.sleep(chance.uniform(0, 0.03))
            process.kill()
            assert sender.finish() != 0
        acknowledged += sender.acknowledged
        with matchlog.open_log(any_db) as log:
            assert log.verify()["ok"]
            stored = list(log.session("s").events(after=2))
        assert stored[: len(acknowledged)] == acknowledged
        assert [event["text"] for event in stored] == [f"a{number}" for number in range(len(stored))]
        unanswered += len(stored) > len(acknowledged)
    print(
        f"{len(acknowledged)} commands acknowledged; {unanswered} kills fell between a commit and its reply"
    )
