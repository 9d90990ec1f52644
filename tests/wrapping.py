"""A server's lines as Docker, Kubernetes and journald would hand them over."""

import json

TIME = "2026-04-11T19:00:00.123456789Z"


def record(text, stream="stdout"):
    return json.dumps({"log": text, "stream": stream, "time": TIME})


def _prefixed(prefix):
    return lambda line: [prefix + line]


def _split_records(line):
    """From a terminal, with another stream's line between the parts."""
    half = len(line) // 2
    return [record(line[:half]), record("low on memory\n", "stderr"), record(line[half:] + "\r\n")]


WRAPPINGS = {
    "docker-json": lambda line: [record(line + "\n")],
    "docker-json-split": _split_records,
    "docker-times": _prefixed(f"{TIME} "),
    "compose": _prefixed("game-1  | "),
    "compose-coloured": _prefixed("\x1b[36mgame_1  |\x1b[0m "),
    "compose-times": _prefixed(f"game-1  | {TIME} "),
    "kubernetes": lambda line: [f"{TIME} stdout P {line[:9]}", f"{TIME} stdout F {line[9:]}"],
    "journal": _prefixed("Apr 11 19:00:00 box srcds_run[812]: "),
    "journal-precise": _prefixed("Apr  1 19:00:00.123456 cs2.sh[812]: "),
    "journal-iso": _prefixed("2026-04-11T19:00:00+0200 box.example.org 3f2a9c[812]: "),
    "journal-full": _prefixed("Sat 2026-04-11 19:00:00 UTC box game@one.service[812]: "),
    "journal-unix": _prefixed("1775934000.123456 box game[812]: "),
    "journal-monotonic": _prefixed("[  812.123456] box game: "),
    "journal-json": lambda line: [json.dumps({"_PID": "812", "MESSAGE": list(line.encode())})],
}


def lines_of(data):
    return data.decode(errors="backslashreplace").replace("\r", "").removesuffix("\n").split("\n")


def file_of(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def wrapped(lines, wrapping):
    return file_of(each for line in lines for each in WRAPPINGS[wrapping](line))


def without_places(audit):
    """The matches, without what depends on where in a file a line stands."""

    def strip(fields):
        dropped = ("line", "lines", "message") if "code" in fields else ("line",)
        return {name: value for name, value in fields.items() if name not in dropped}

    return json.loads(json.dumps(audit["matches"]), object_hook=strip)
