"""The delay of a live stream with many subscribers, and the time of a seek in a long session.

The server, the writer and the subscribers are three processes on loopback. The writer commits each event
straight to the log, so the delay includes its commit and the server's noticing it.
"""

import asyncio
import json
import multiprocessing
import re
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from random import Random

import matchlog

SUBSCRIBERS, EVENTS_PER_S, SECONDS = 200, 100, 15
LONG_SESSION, SEEKS = 200_000, 300
MATCHLOG = [sys.executable, "-m", "matchlog"]
SENT_AT = re.compile(rb'id: (\d+)\ndata: [^\n]*"text":"([\d.]+)"')


def write(db: Path) -> None:
    with matchlog.open_log(db) as log:
        session, started = log.session("live"), time.time()
        for number in range(EVENTS_PER_S * SECONDS):
            time.sleep(max(0, started + number / EVENTS_PER_S - time.time()))
            session.send({"type": "chat", "player": "ann", "text": repr(time.time())})


async def subscribe(port: int, ready: asyncio.Barrier) -> list[float]:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"GET /api/sessions/live/events?after=2 HTTP/1.0\r\nAccept: text/event-stream\r\n\r\n")
    await reader.readuntil(b"retry: 1000\n\n")
    await ready.wait()
    delays: list[float] = []
    rest = b""
    while len(delays) < EVENTS_PER_S * SECONDS:
        frames, _, rest = (rest + await reader.read(1 << 16)).rpartition(b"\n\n")
        assert not reader.at_eof(), "the stream ended"
        for version, sent in SENT_AT.findall(frames):
            assert int(version) == len(delays) + 3, "an event was lost or repeated"
            delays.append(time.time() - float(sent))
    writer.close()
    return delays


async def stream(port: int, db: Path) -> list[float]:
    ready = asyncio.Barrier(SUBSCRIBERS + 1)
    subscribers = asyncio.gather(*(subscribe(port, ready) for _ in range(SUBSCRIBERS)))
    await ready.wait()
    multiprocessing.get_context("spawn").Process(target=write, args=(db,)).start()
    return [delay for delays in await subscribers for delay in delays]


def seek(port: int) -> tuple[float, list[float]]:
    connection = HTTPConnection("127.0.0.1", port)

    def timed(version: int) -> float:
        started = time.perf_counter()
        connection.request("GET", f"/api/sessions/long/moment?version={version}")
        assert json.load(connection.getresponse())["version"] == version
        return time.perf_counter() - started

    return timed(1), [timed(version) for version in Random(1).sample(range(1, LONG_SESSION), SEEKS)]


def spread(seconds: list[float]) -> str:
    median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100)[-1]
    return f"median {median * 1e3:.0f} ms, p99 {p99 * 1e3:.0f} ms, worst {max(seconds) * 1e3:.0f} ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "log.db"
        simulate = ["simulate", "--seed", "1", "--events", str(LONG_SESSION), "--session", "long"]
        subprocess.run([*MATCHLOG, *simulate, "--db", db], check=True, stdout=subprocess.DEVNULL)
        with matchlog.open_log(db) as log:
            log.session("live").send({"type": "join", "player": "ann"})
        serve = [*MATCHLOG, "serve", "--port", "0", "--json", "--db", db]
        with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
            try:
                port = int(json.loads(server.stdout.readline())["url"].rpartition(":")[2])
                delays = asyncio.run(stream(port, db))
                print(f"{SUBSCRIBERS} subscribers got all {len(delays):,} deliveries: {spread(delays)}")
                opening, seeks = seek(port)
                print(f"{SEEKS} seeks in {LONG_SESSION:,} events, opened in {opening:.1f} s: {spread(seeks)}")
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
