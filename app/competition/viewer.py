"""A competition as the data that brackets-viewer renders."""

from itertools import takewhile
from typing import Any

from matchlog.competition.access import current
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.state import Json
from matchlog.projections.competition.bracket import Slot
from matchlog.session import Session

# The values of brackets-model's `Status`.
_LOCKED, _WAITING, _READY, _RUNNING, _COMPLETED = range(5)


def brackets_viewer(session: Session, competition: str) -> Json:
    """Formats that the viewer does not know go as the nearest: a round robin, or for Snake a knockout."""
    now = current(session, competition)
    if not now.started:
        raise MatchlogError(
            "not_started", f"The competition {quoted(competition)} has no games before it starts."
        )
    view = session.view("competition", options={"competition": competition})[competition]
    export = _Export(view)
    listed = {game["game"]: game for game in view["games"] + view["upcoming"]}
    if league := [game for game in view["games"] if game["bracket"] is None]:
        mode = "double" if now.options.meetings == 2 else "simple"
        settings = {"size": len(now.seeds), "groupCount": len(now.groups) or 1, "roundRobinMode": mode}
        export.add_stage(f"{competition}: groups" if now.groups else competition, "round_robin", settings)
        for game in sorted(league, key=lambda game: (len(game["group"] or ""), game["group"] or "")):
            export.add_match(game["group"], game["round"], game)
    if now.bracket:
        is_double, slots = now.format == "double_elimination", now.bracket.slots
        settings = {
            "size": 2 * sum(slot.round == slots[0].round and slot.part != "third_place" for slot in slots)
        }
        if is_double:
            settings["grandFinal"] = "double" if now.options.bracket_reset else "simple"
        else:
            settings["consolationFinal"] = slots[-1].part == "third_place"
        export.add_stage(competition, "double_elimination" if is_double else "single_elimination", settings)
        # The viewer draws by position, so even a place that nobody reaches is listed.
        for slot in slots:
            if slot.game in listed or not slot.is_reset:
                # With no lower bracket, it looks for the finals in the upper one.
                group = "upper" if len(slots) <= 3 and is_double else slot.part
                match = export.add_match(group, slot.round, listed.get(slot.game))
                if _is_turned(slot):
                    export.turn_round(match)
                if slot.round > slots[0].round and group not in ("lower", "third_place"):
                    export.drop_origins(match)
    return export.data


def _is_turned(slot: Slot) -> bool:
    """The viewer finds the reset, and the lower bracket's lines, by whoever came from above being first."""
    if slot.part == "final":
        return not slot.is_reset
    return slot.part == "lower" and [source.kind for source in slot.sources] == ["winner", "loser"]


class _Export:
    def __init__(self, view: Json) -> None:
        self._ids = {row["entrant"]: index for index, row in enumerate(view["entrants"])}
        self._position = {game["game"]: game["position"] for game in view["games"] + view["upcoming"]}
        self._last: tuple[object, ...] = ()
        participants = [{"id": index, "tournament_id": 0, "name": name} for name, index in self._ids.items()]
        self.data: Json = {"participants": participants}
        self.data |= {table: [] for table in ("stages", "groups", "rounds", "matches", "matchGames")}

    def _add(self, table: str, within: str | None, **fields: Any) -> int:
        """Rows are numbered from 1 within their parent."""
        rows = self.data[table]
        follows = rows and (within is None or rows[-1][within] == fields[within])
        rows.append({"id": len(rows), "number": rows[-1]["number"] + 1 if follows else 1, **fields})
        return len(rows) - 1

    def add_stage(self, name: str, kind: str, settings: Json) -> None:
        self._add("stages", None, tournament_id=0, name=name, type=kind, settings=settings)
        self._last = ()

    def add_match(self, group: str | None, round: int, game: Json | None) -> Json:
        parents = {"stage_id": len(self.data["stages"]) - 1}
        if self._last[:1] != (group,):
            self._add("groups", "stage_id", **parents)
        parents["group_id"] = len(self.data["groups"]) - 1
        if self._last != (group, round):
            self._add("rounds", "group_id", **parents)
        self._last = group, round
        legs = game["best_of"] if game and game["best_of"] > 1 else 0
        fields = self._standing(game) if game else {"status": _LOCKED, "opponent1": None, "opponent2": None}
        match = self._add(
            "matches",
            "round_id",
            **parents,
            round_id=len(self.data["rounds"]) - 1,
            child_count=legs,
            **fields,
        )
        for leg in game.get("legs", ()) if game else ():
            opponents = self._opponents(game["sides"], leg) if game else {}
            self._add(
                "matchGames",
                "parent_id",
                stage_id=parents["stage_id"],
                parent_id=match,
                status=_COMPLETED,
                **opponents,
            )
        added: Json = self.data["matches"][match]
        return added

    def turn_round(self, match: Json) -> None:
        """For the match that was added last."""
        legs = takewhile(lambda leg: leg["parent_id"] == match["id"], reversed(self.data["matchGames"]))
        for row in (match, *legs):
            row["opponent1"], row["opponent2"] = row["opponent2"], row["opponent1"]

    def drop_origins(self, match: Json) -> None:
        """The viewer would take them for games of round 1, and hide the others."""
        for opponent in filter(None, (match["opponent1"], match["opponent2"])):
            opponent.pop("position", None)

    def _standing(self, game: Json) -> Json:
        status = game.get("status")
        fields: Json
        if status in ("played", "walkover"):
            fields = {"status": _COMPLETED} | self._opponents(game["sides"], game)
        else:
            sides = game.get("sides") or [source and source["entrant"] for source in game["from"]]
            fields = {f"opponent{n}": {"id": self._ids.get(side)} for n, side in enumerate(sides, 1)}
            if status == "bye":
                fields = {"opponent1": fields["opponent1"] | {"result": "win"}, "opponent2": None}
            states = {"bye": _LOCKED, None: _WAITING if any(sides) else _LOCKED}
            fields["status"] = states.get(status, _RUNNING if game.get("legs") else _READY)
        if status == "bye" and game["from"] and (game["from"][1] or {}).get("entrant"):
            fields["opponent1"], fields["opponent2"] = None, fields["opponent1"]
        for key, source in zip(("opponent1", "opponent2"), game["from"] or (), strict=False):
            if source is None:
                fields[key] = None
            elif fields[key] and (origin := source.get("seed") or self._position.get(source.get("loser_of"))):
                fields[key]["position"] = origin
        return fields

    def _opponents(self, sides: list[str], result: Json) -> Json:
        opponents = {}
        for index, side in enumerate(sides):
            opponent: Json = {"id": self._ids[side]}
            if result["score"]:
                opponent["score"] = result["score"][index]
            if side == result["winner"]:
                opponent["result"] = "win"
            elif result["forfeit"]:
                opponent["forfeit"] = True
            else:
                opponent["result"] = "loss" if result["winner"] else "draw"
            opponents[f"opponent{index + 1}"] = opponent
        return opponents
