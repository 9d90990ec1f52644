"""A bracket as lines of text. Rounds that do not fit side by side go below."""

from collections import defaultdict
from collections.abc import Iterator
from math import ceil

import click
from rich.cells import cell_len, set_cell_size

from matchlog.cli.tournament.game_text import figure, legs_won, round_names, stage
from matchlog.display.formats import safe
from matchlog.engine.state import Json

_NARROWEST_NAME, _WIDEST_NAME = 12, 32
_PARTS = ("main", "third_place", "upper", "lower", "final")
_WON: Json = {"bold": True}
_FAINT: Json = {"dim": True}
_OPEN: Json = {"fg": "yellow", "bold": True}


def draw_bracket(view: Json, width: int) -> list[str]:
    """Nothing, for a format without a bracket. The lines are safe to print."""
    games = {game["game"]: game for game in view["games"] + view["upcoming"] if game["bracket"]}
    if not games:
        return []
    drawing = _Drawing(view, games, width)
    key = ["[n] game n"]
    key += ["* corrected"] * any(game.get("corrected") for game in games.values())
    key += ["ff forfeit"] * any(game.get("forfeit") for game in games.values())
    return [
        *(line for part in _PARTS for line in drawing.part(part)),
        "",
        click.style("   ".join(key), **_FAINT),
    ]


class _Drawing:
    """A column holds a name, its score, and the joint that leads to the next column."""

    def __init__(self, view: Json, games: dict[int, Json], width: int) -> None:
        self._games, self._round_names, self._width = games, round_names(view), width
        self._seeds = {row["entrant"]: row["seed"] for row in view["entrants"]}
        self._joint = len(f"├[{max(games)}] ") + any(game.get("corrected") for game in games.values())
        self._score = 2 + max(len(_mark(game, side)) for game in games.values() for side in (0, 1))
        self._narrowest = max(_NARROWEST_NAME, len(f"winner of {max(games)}"))
        self._longest = max(cell_len(safe(f"{seed} {name}")) for name, seed in self._seeds.items())
        self._rows: dict[int, list[tuple[int, str, Json]]] = defaultdict(list)
        self._columns: dict[int, int] = {}
        self._name = self._pitch = self._next_row = 0

    def part(self, part: str) -> Iterator[str]:
        """The byes that were there from the start are drawn through."""
        by_round = defaultdict(list)
        for game in sorted(self._games.values(), key=lambda game: (game["round"], game["position"])):
            if game["bracket"] == part and all(game["from"]):
                by_round[game["round"]].append(game)
        rounds, frame = list(by_round.values()), self._score + self._joint
        fitting = max(1, (self._width - self._narrowest) // (self._narrowest + frame))
        at_once = ceil(len(rounds) / ceil(len(rounds) / fitting)) if rounds else 1
        room = (self._width - frame * at_once) // (at_once + 1)
        self._name = max(min(self._longest, room, _WIDEST_NAME), self._narrowest)
        self._pitch = self._name + frame
        for start in range(0, len(rounds), at_once):
            yield from self._band(rounds[start : start + at_once])

    def _band(self, rounds: list[list[Json]]) -> Iterator[str]:
        self._columns = {game["game"]: column for column, games in enumerate(rounds) for game in games}
        self._rows.clear()
        self._next_row = 0
        games = [game for games in rounds for game in games]
        fed = {self._origin(source).get("winner_of") for game in games for source in game["from"]}
        for game in games:
            if game["game"] not in fed:
                winner = _fitted(game.get("winner") or "", self._name).rstrip()
                self._rows[self._draw(game)].append(
                    ((self._columns[game["game"]] + 1) * self._pitch, winner, _WON)
                )
        titles = (
            stage(game, self._round_names) + ", if needed" * game.get("if_needed", 0) for game, *_ in rounds
        )
        yield ""
        yield click.style("".join(title.ljust(self._pitch) for title in titles).rstrip(), bold=True)
        for row in range(self._next_row - 1):
            line, end = "", 0
            for start, text, style in sorted(self._rows[row], key=lambda piece: piece[0]):
                if text:
                    line += " " * (start - end) + click.style(text, **style)
                    end = start + cell_len(text)
            yield line

    def _origin(self, source: Json) -> Json:
        game = self._games.get(source.get("winner_of", 0))
        return self._origin(next(filter(None, game["from"]))) if game and not all(game["from"]) else source

    def _draw(self, game: Json) -> int:
        """Draws a game and all that feeds it, and gives the row of its winner."""
        left = self._columns[game["game"]] * self._pitch
        right, rows = left + self._name + self._score, []
        style = _OPEN if game.get("status") == "open" else _FAINT
        for side, corner in enumerate("┐┘"):
            source = self._origin(game["from"][side])
            name = game["from"][side]["entrant"]
            if (feeder := source.get("winner_of")) in self._columns:
                row, label = self._draw(self._games[feeder]), name or ""
                start = (self._columns[feeder] + 1) * self._pitch
                self._rows[row].append((start, "─" * (left - start), _FAINT))
            else:
                row, label = self._next_row, f"{self._seeds[name]} {name}" if name else _awaited(source)
                self._next_row += 2
            label = "nobody" if name is None and game.get("status") == "bye" else label
            self._rows[row] += [
                (left, self._line(label, _mark(game, side)), _style(game, name)),
                (right, corner, style),
            ]
            rows.append(row)
        middle = sum(rows) // 2
        number = f"├[{game['game']}]{'*' * game.get('corrected', 0)}"
        for row in range(rows[0] + 1, rows[1]):
            self._rows[row].append((right, number if row == middle else "│", style))
        return middle

    def _line(self, label: str, mark: str) -> str:
        tail = f" {mark} " if mark else ""
        width = self._name + self._score - len(tail)
        name = _fitted(label, width - (not mark)) + " " * bool(label)
        room = width - cell_len(name)
        return name + "─" * room + tail if room >= 0 else name[:-1] + tail


def _fitted(text: str, width: int) -> str:
    text = safe(text)
    return set_cell_size(text, width - 1).rstrip() + "…" if cell_len(text) > width else text


def _style(game: Json, name: str | None) -> Json:
    if name is None or (game.get("status") not in (None, "open") and game["winner"] != name):
        return _FAINT
    return {None: {}, "open": _OPEN}.get(game.get("status"), _WON)


def _mark(game: Json, side: int) -> str:
    if game.get("status") in (None, "bye"):
        return ""
    if game["forfeit"] and game["winner"] != game["sides"][side]:
        return "ff"
    score = game["score"] or (game["legs"] and legs_won(game))
    return figure(score[side]) if score else ""


def _awaited(source: Json) -> str:
    if "group" in source:
        return f"group {source['group']} #{source['place']}"
    kind = "winner" if "winner_of" in source else "loser"
    return f"{kind} of {source[f'{kind}_of']}" if f"{kind}_of" in source else ""
