"""Seeded commands of every type, made from their declarations, so that a new command needs no line here."""

from random import Random

from msgspec import inspect, structs

from matchlog.engine.registry import Registry
from matchlog.systems import BUILT_IN

REGISTRY = Registry(BUILT_IN)
PLAYERS = ("alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple")
TEAMS = ("red", "blue")
SAID = (
    *("gg", "!move", "!move birch", "!balance live", "!balance round", "!stop check", "!start check"),
    *("!show round stats", "!set wait_death = 1", "!get teams", "!enable undo", "!wlist_info elm"),
)
FORMATS = (
    *("single_elimination", "double_elimination", "round_robin", "random_round"),
    *("swiss_round", "swiss_bracket", "snake"),
)
PLACES = ((0, 0, 0), (1000, 0, 0), (1000, 1000, 0), (0, 1000, 0))
COURSE = [
    {"position": place, "links": [(index + 1) % 4], "weights": [index + 1]}
    | {"bGateNode": True, "bFinalNode": index == 3}
    for index, place in enumerate(PLACES)
]
FIELD = [
    {"position": place, "links": [(index + 1) % 4, (index - 1) % 4], "bOffensiveNode": True}
    for index, place in enumerate(PLACES)
]
ODD_TEXTS = (
    "",
    " ",
    "\0",
    "#1",
    "#99",
    "#²",
    "é" * 200,
    "\x1b[2J",
    "a\nb",
    "^1",
    "[U:1:1]",
    "STEAM_0:1:0",
    "0",
)
ODD_VALUES = (
    *ODD_TEXTS,
    None,
    True,
    -1,
    0,
    2**63,
    -(2**63),
    2**64 - 1,
    1e308,
    -1e308,
    5e-324,
    0.5,
    [],
    {},
    [[]],
)

# Gaps on, just before and just after a whole second are where timers go wrong.
_GAPS_MS = (0, 0, 0, 1, 250, 999, 1000, 1001, 3000, 15_000, 61_000, -500)
_WORDS = {
    **dict.fromkeys(("player", "players", "killer", "victim", "owner", "by"), PLAYERS),
    **dict.fromkeys(("entrant", "entrants", "ratings", "pairs"), PLAYERS),
    **dict.fromkeys(("team", "teams", "score"), (*TEAMS, *TEAMS, "spectator")),
    **dict.fromkeys(("admin_list", "admin_accounts", "player_move_wlist"), PLAYERS[:2]),
    "winner": TEAMS + PLAYERS[:2],
    "text": SAID,
    "format": FORMATS,
    "view": tuple(REGISTRY.views),
}
_OFTEN = {"join": 4, "kill": 4, "report_hero": 3, "report_result": 5, "report_position": 5, "reach_node": 3}
_OFTEN |= {"chat": 2, "move": 3, "configure": 2, "launch_bot": 2, "correct_result": 2, "start_competition": 2}
_SETTINGS = {
    system.name: inspect.type_info(field.type)
    for system in BUILT_IN
    for kind in system.events
    if kind.__struct_config__.tag == f"{system.name}_configured"
    for field in structs.fields(kind)
    if field.name == "settings"
}
_OPTIONS = next(
    field.type
    for field in inspect.type_info(REGISTRY.events["competition_created"]).fields
    if field.name == "options"
)
_SHAPES = {tag: inspect.type_info(kind) for tag, kind in REGISTRY.commands.items()}


class Improviser:
    """`view(name)` shows the session, so that enough commands fit it. `odd` is the share of odd values."""

    def __init__(self, seed, view, odd=0.0):
        self.chance, self._view, self._odd = Random(seed), view, odd
        self.now_ms = 0
        self._cups = 1
        # Each seed favours some commands, and so gets deep into their systems.
        favoured = self.chance.choice([each.commands for each in BUILT_IN if len(each.commands) > 3])
        self._tags = [
            tag
            for tag, kind in REGISTRY.commands.items()
            for _ in range(_OFTEN.get(tag, 1) * (6 if kind in favoured else 1))
        ]

    def opening(self):
        chance = self.chance
        settings = {"balancer": {"teams": TEAMS, "admin_list": ["alder"]}, "rotation": {"extra": {"word": 0}}}
        commands = [
            {"type": "configure", "system": system, "settings": settings.get(system, {})}
            for system in _SETTINGS
        ]
        commands += [{"type": "join", "player": each, "team": chance.choice(TEAMS)} for each in PLAYERS[:6]]
        return [*commands, self._make("load_net"), self._make("create_competition")]

    def command(self):
        self.now_ms = max(self.now_ms + self.chance.choice(_GAPS_MS), 0)
        command = self._make(self.chance.choice(self._tags)) | {"at_ms": self.now_ms}
        if self.chance.random() < self._odd:
            command[self.chance.choice(list(command))] = self.chance.choice(ODD_VALUES)
        return command

    def value(self, shape, name):
        """One that the shape allows. Small numbers and few words make commands meet each other's work."""
        chance, is_odd = self.chance, self.chance.random() < self._odd
        match shape:
            case inspect.Metadata():
                return self.value(shape.type, name)
            case inspect.UnionType():
                return self.value(chance.choice(shape.types), name)
            case inspect.StructType():
                fields = (each for each in shape.fields if each.required or chance.random() < 0.3)
                return {each.encode_name: self.value(each.type, each.name) for each in fields}
            case inspect.LiteralType():
                return chance.choice(shape.values)
            case inspect.BoolType():
                return chance.random() < 0.5
            case inspect.StrType():
                return chance.choice(ODD_TEXTS if is_odd else _WORDS.get(name, ("word", "other")))
            case inspect.IntType() | inspect.FloatType():
                if is_odd:
                    far = (
                        (2**63 - 1, -(2**63))
                        if isinstance(shape, inspect.IntType)
                        else (1e308, -1e308, 5e-324)
                    )
                    return chance.choice([each for each in (shape.ge, shape.le) if each is not None] or far)
                return min(max(chance.randrange(6), int(shape.ge or 0)), int(shape.le or 6))
            case inspect.TupleType():
                return [self.value(each, name) for each in shape.item_types]
            case inspect.VarTupleType() | inspect.ListType():
                return [self.value(shape.item_type, name) for _ in range(chance.randrange(3))]
            case inspect.DictType():
                pairs = ((shape.key_type, shape.value_type),) * chance.randrange(3)
                return {str(self.value(key, name)): self.value(value, name) for key, value in pairs}
        return chance.choice(ODD_VALUES) if is_odd else None

    def _some(self, shape, count):
        return {
            each.name: self.value(each.type, each.name) for each in self.chance.sample(shape.fields, count)
        }

    def _make(self, tag):
        command = self.value(_SHAPES[tag], tag) | {"type": tag}
        command.pop("id", None)
        command.pop("at_ms", None)
        if "competition" in command:
            command |= self._for_competition(command)
        elif tag == "configure":
            system = self.chance.choice(list(_SETTINGS))
            command |= {
                "system": system,
                "settings": self._some(_SETTINGS[system], self.chance.randint(1, 2)),
            }
        elif tag == "load_net" and self.chance.random() > self._odd:
            goals = [{"name": "word", "node": 2}]
            net = self.chance.choice([{"nodes": COURSE, "laps": 1}, {"nodes": FIELD, "goals": goals}])
            command = {"type": tag, "learnt": self.chance.choice([None, []])} | net
        elif tag in ("report_position", "launch_bot") and self.chance.random() > self._odd:
            command |= {"position": self.chance.choice(PLACES), "player": self.chance.choice(PLAYERS[:2])}
        elif tag in ("reach_node", "report_enemies", "end_flight"):
            command |= {"player": self.chance.choice(PLAYERS[:2])}
        elif tag == "start_race":
            command |= {"players": PLAYERS[: self.chance.randint(1, 2)]}
        return command

    def _for_competition(self, command):
        chance, tag = self.chance, command["type"]
        if tag == "create_competition":
            options = self._some(_OPTIONS, chance.randint(0, 1)) | chance.choice([{}, {}, {"best_of": 3}])
            if command["format"] == "swiss_bracket":
                options |= {"wins": 2, "losses": 2}
            if "swiss" in command["format"]:
                options |= {"own_pairing": chance.random() < 0.5}
            entrants = chance.sample(PLAYERS, chance.choice([2, 3, 4, 4, 5, 8]))
            return {"competition": f"cup{self._cups}", "entrants": entrants, "options": options}
        name, cups = f"cup{self._cups}", self._view("competition")
        fields = {"competition": name}
        if name not in cups:
            return fields
        cup = cups[name]
        self._cups += chance.random() < (0.3 if cup["over"] else 0.02)
        if tag == "change_competition":
            return fields | {"options": self._some(_OPTIONS, 1)}
        if tag == "pair_round" and cup["to_pair"]:
            waiting = [*cup["to_pair"]["entrants"], None]
            return fields | {"pairs": list(zip(waiting[::2], waiting[1::2], strict=False))}
        games = [each for each in cup["games"] if (each["game"] in cup["open"]) != (tag == "correct_result")]
        if not games:
            return fields
        game = chance.choice(games)
        result = {"game": game["game"], "winner": chance.choice([*game["sides"], *game["sides"], None])}
        return fields | (
            result if "game" in command else {"results": [result]} if "results" in command else {}
        )
