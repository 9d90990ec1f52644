"""A bracket as lines of text. Rounds that do not fit side by side go below."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import click

from matchlog.cli.output import safe
from matchlog.cli.tournament.wording import Json, figure, has_result, legs_won, round_names, stage

_NARROWEST_NAME, _WIDEST_NAME = 13, 24
_WON: Json = {"bold": True}
_FAINT: Json = {"dim": True}
_OPEN: Json = {"fg": "yellow", "bold": True}


def draw_bracket(view: Json, width: int) -> list[str]:
    """Nothing, for a format without a bracket. The lines are safe to print."""
    games = {game["game"]: game for game in view["games"] + view["upcoming"] if game["bracket"]}
    if not games:
        return []
    drawing = _Drawing(view, games, width)
    lines = [
        line
        for part in ("main", "third_place", "upper", "lower", "final")
        for line in drawing.part([game for game in games.values() if game["bracket"] == part])
    ]
    return [*lines, *drawing.key()]


class _Drawing:
    def __init__(self, view: Json, games: dict[int, Json], width: int) -> None:
        from rich.cells import cell_len

        self._games, self._round_names, self._width = games, round_names(view), width
        self._seeds = {row["entrant"]: row["seed"] for row in view["entrants"]}
        self._digits = len(str(max(games)))
        self._longest = max(cell_len(safe(f"{seed} {name}")) for name, seed in self._seeds.items())
        self._mark_width = max(len(self._mark(game, side)) for game in games.values() for side in (0, 1))
        self._cells: dict[int, dict[int, tuple[str, str]]] = defaultdict(dict)
        """By row and column: a side's line, and the joint to its right."""
        self._columns: dict[int, int] = {}
        self._name_width = self._next_row = 0

    def key(self) -> list[str]:
        marks = {self._mark(game, side) for game in self._games.values() for side in (0, 1)}
        notes = ["[n] is game n", *(["ff a forfeit"] if "ff" in marks else [])]
        notes += ["[n]* a corrected result"] * any(game.get("corrected") for game in self._games.values())
        return ["", click.style(", ".join(notes) + ".", **_FAINT)]

    def part(self, games: list[Json]) -> Iterator[str]:
        """The byes that were there from the start are drawn through."""
        games = sorted(
            (game for game in games if all(game["from"])), key=lambda game: (game["round"], game["position"])
        )
        rounds = sorted({game["round"] for game in games})
        frame = self._mark_width + self._digits + 8
        narrowest = min(self._longest, _NARROWEST_NAME)
        at_once = max(1, (self._width - _NARROWEST_NAME) // (max(narrowest, self._digits + 10) + frame))
        for start in range(0, len(rounds), at_once):
            shown = rounds[start : start + at_once]
            room = (self._width - frame * len(shown)) // (len(shown) + 1)
            self._name_width = max(min(self._longest, room, _WIDEST_NAME), self._digits + 10)
            yield from self._band([game for game in games if game["round"] in shown], shown, frame)

    def _band(self, games: list[Json], rounds: list[int], frame: int) -> Iterator[str]:
        self._columns = {game["game"]: rounds.index(game["round"]) for game in games}
        self._cells.clear()
        self._next_row = 0
        fed = {self._origin(source).get("winner_of") for game in games for source in game["from"]}
        for game in games:
            if game["game"] not in fed:
                winner = self._fitted(game.get("winner") or "", self._name_width, " ").rstrip()
                self._cells[self._place(game)][self._columns[game["game"]] + 1] = (
                    click.style(winner, **_WON),
                    "",
                )
        titles = {
            game["round"]: stage(game, self._round_names) + " (if needed)" * game.get("if_needed", False)
            for game in games
        }
        yield ""
        yield click.style(
            "".join(titles[each].ljust(self._name_width + frame) for each in rounds).rstrip(), bold=True
        )
        joint = self._digits + 5
        for row in range(self._next_row - 1):
            cells = (self._cells[row].get(column, ("", "")) for column in range(len(rounds) + 1))
            yield "".join(
                (side or " " * (self._name_width + frame - joint)) + (link or " " * joint)
                for side, link in cells
            ).rstrip()

    def _origin(self, source: Json) -> Json:
        game = self._games.get(source.get("winner_of", 0))
        return self._origin(next(filter(None, game["from"]))) if game and not all(game["from"]) else source

    def _place(self, game: Json) -> int:
        """Draws a game and all that feeds it, and gives the row of its winner."""
        column, rows = self._columns[game["game"]], []
        style = _OPEN if game.get("status") == "open" else _FAINT
        joint = self._digits + 5
        for side, corner in enumerate("┐┘"):
            source = self._origin(game["from"][side])
            feeder = source.get("winner_of")
            if feeder in self._columns:
                row = self._place(self._games[feeder])
                for passed in range(self._columns[feeder] + 1, column):
                    line = "─" * (self._name_width + self._mark_width + 3)
                    self._cells[row][passed] = (
                        click.style(line, **_FAINT),
                        click.style("─" * (joint - 1) + " ", **_FAINT),
                    )
            else:
                row, self._next_row = self._next_row, self._next_row + 2
            link = click.style(corner.ljust(joint), **style)
            self._cells[row][column] = self._side(game, side, source, feeder in self._columns), link
            rows.append(row)
        middle = sum(rows) // 2
        number = f"├[{game['game']}]{'*' if game.get('corrected') else ''}".ljust(joint - 1, "─") + " "
        for row in range(rows[0] + 1, rows[1]):
            self._cells[row][column] = "", click.style(number if row == middle else "│".ljust(joint), **style)
        return middle

    def _side(self, game: Json, side: int, source: Json, is_fed: bool) -> str:
        name = game["from"][side]["entrant"]
        style: dict[str, Any] = _FAINT
        if name is not None:
            label = name if is_fed else f"{self._seeds[name]} {name}"
            style = (
                {}
                if not game.get("status")
                else _OPEN
                if not has_result(game)
                else _WON
                if game["winner"] == name
                else _FAINT
            )
        elif game.get("status") == "bye":
            label = "nobody"
        else:
            label = "" if is_fed else _awaited(source)
        mark = self._mark(game, side)
        tail = f" {mark} " if mark else ""
        return click.style(
            self._fitted(label, self._name_width, "─") + tail.rjust(self._mark_width + 2, "─") + "─", **style
        )

    def _fitted(self, text: str, width: int, fill: str) -> str:
        from rich.cells import cell_len, set_cell_size

        text = safe(text)
        if cell_len(text) > width:
            return set_cell_size(text, width - 1) + "…"
        text += " " * (0 < cell_len(text) < width)
        return text + fill * (width - cell_len(text))

    def _mark(self, game: Json, side: int) -> str:
        if game.get("status") in (None, "bye"):
            return ""
        if game["forfeit"] and game["winner"] != game["sides"][side]:
            return "ff"
        score = game["score"] or (game["legs"] and legs_won(game))
        return figure(score[side]) if score else ""


def _awaited(source: Json) -> str:
    if "group" in source:
        return f"group {source['group']} #{source['place']}"
    return next(
        (f"{kind} of {source[f'{kind}_of']}" for kind in ("winner", "loser") if f"{kind}_of" in source), ""
    )
