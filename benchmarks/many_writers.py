"""The total rate of commands to many busy sessions, beside that of one: over HTTP, and on PostgreSQL.

With a PostgreSQL URL as its argument it measures that, and otherwise HTTP. The database gains many sessions.
The sides run in turns. PostgreSQL's rates go by the wall clock.
"""

import asyncio
import json
import multiprocessing
import os
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Any

import matchlog

TURNS, SECONDS = 3, 2.0
CLIENTS, COMMANDS_PER_CLIENT, EVENTS_BEFORE = 32, 32, 200
TOKEN = secrets.token_hex(16)
KILL = {"type": "kill", "killer": "ann", "victim": "bob"}


def begun(log: matchlog.Log, name: str) -> matchlog.Session:
    session = log.session(name)
    session.send_batch(
        [*({"type": "join", "player": each} for each in ("ann", "bob")), *[KILL] * EVENTS_BEFORE]
    )
    return session


async def post(port: int, sessions: int) -> int:
    """Sends commands to the sessions in turn, and gives their number."""
    names, body = cycle(range(sessions)), json.dumps(KILL)

    async def client() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        sent = 0
        while sent < COMMANDS_PER_CLIENT:
            writer.write(
                f"POST /api/sessions/s{next(names)}/commands HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: Bearer {TOKEN}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            headers = await reader.readuntil(b"\r\n\r\n")
            assert headers.startswith(b"HTTP/1.1 200"), headers
            await reader.readexactly(int(headers.partition(b"content-length: ")[2].split()[0]))
            sent += 1
        writer.close()
        return sent

    return sum(await asyncio.gather(*(client() for _ in range(CLIENTS))))


def http_rate(server: int, port: int, sessions: int) -> float:
    """Commands for each second of the server's CPU time."""

    def used_s() -> float:
        fields = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = used_s()
    return asyncio.run(post(port, sessions)) / (used_s() - before)


def over_http(db: Path) -> None:
    with matchlog.open_log(db) as log:
        for number in range(500):
            begun(log, f"s{number}")
    serve = [sys.executable, "-m", "matchlog", "serve", "--port", "0", "--json", "--db", db]
    with subprocess.Popen(
        serve, stdout=subprocess.PIPE, env=os.environ | {"MATCHLOG_TOKEN": TOKEN}
    ) as server:
        try:
            port = int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
            print(f"Opening 500 sessions: {http_rate(server.pid, port, 500):.0f} commands a second")
            turns = [
                {count: http_rate(server.pid, port, count) for count in (1, 32, 500)} for _ in range(TURNS)
            ]
            report("HTTP, sessions:", turns)
            status = Path(f"/proc/{server.pid}/status").read_text()
            print(f"The server's peak memory: {int(status.partition('VmHWM:')[2].split()[0]) >> 10} MB")
        finally:
            server.terminate()


def write(url: str, start: Any, counts: Any) -> None:
    with matchlog.open_log(url) as log:
        session, sent = begun(log, secrets.token_hex(8)), 0
        start.wait()
        started = time.monotonic()
        while time.monotonic() < started + SECONDS:
            session.send(KILL)
            sent += 1
        counts.put((sent, started, time.monotonic()))
        start.wait()


def postgres_rate(url: str, writers: int) -> float:
    start, counts = multiprocessing.Barrier(writers), multiprocessing.Queue()
    processes = [multiprocessing.Process(target=write, args=(url, start, counts)) for _ in range(writers)]
    for process in processes:
        process.start()
    sent, started, ended = zip(*(counts.get() for _ in range(writers)), strict=True)
    for process in processes:
        process.join()
    return sum(sent) / (max(ended) - min(started))


def report(title: str, turns: list[dict[int, float]]) -> None:
    for count in turns[0]:
        rate = statistics.median(turn[count] for turn in turns)
        ratio = statistics.median(turn[count] / turn[1] for turn in turns)
        print(f"{title} {count:3}: {rate:5.0f} commands a second, {ratio:.2f} times the rate of one")


def main() -> None:
    if urls := sys.argv[1:]:
        turns = [{count: postgres_rate(urls[0], count) for count in (1, 32)} for _ in range(TURNS)]
        report("PostgreSQL, writers:", turns)
    else:
        with tempfile.TemporaryDirectory() as folder:
            over_http(Path(folder) / "log.db")


if __name__ == "__main__":
    main()
