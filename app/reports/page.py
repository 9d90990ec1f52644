"""The audit as one web page that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from matchlog.display import match_text
from matchlog.display.formats import clock, counted, plain, safe
from matchlog.engine.state import Json

_TEMPLATES = files(__package__) / "templates"
_STYLE, _SCRIPT = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
_FIGURES = {"score": "Score", **match_text.FIGURES, "suicides": "Self", "team_kills": "TK"}
# A public server's evening has hundreds of players, and the grid grows with their square.
_MOST_DUELLISTS = 24
_SHADES = 5


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


POLICY = f"default-src 'none'; base-uri 'none'; style-src {_hash(_STYLE)}; script-src {_hash(_SCRIPT)}"


def report_page(report: Json) -> str:
    """`report` is an audit with its duels."""
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup

    def as_text(value: object) -> object:
        if value is None or isinstance(value, Markup):
            return "" if value is None else value
        return safe(plain(str(value), report["game"]))

    pages = Environment(
        extensions=["jinja2.ext.do"],
        autoescape=True,
        undefined=StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {
        "words": match_text,
        "clock": clock,
        "counted": counted,
        "sides": _sides,
        "figures": _figures,
        "grid": _grid,
    }
    template = pages.from_string((_TEMPLATES / "report.html").read_text(encoding="utf-8"))
    return template.render(report=report, style=Markup(_STYLE), script=Markup(_SCRIPT), policy=POLICY)


def _sides(match: Json) -> dict[str, str]:
    """Each side's colour, which is the game's own where its name tells."""
    named = [*(match["score"] or match["server_score"] or ()), *(each["team"] for each in match["players"])]
    sides = [side for side in dict.fromkeys(named) if side]
    own = {"red": "red", "blue": "blue", "ct": "blue", "terrorist": "gold", "green": "green", "gold": "gold"}
    spare = [
        each for each in ("blue", "red", "green", "gold") if each not in (own.get(s.lower()) for s in sides)
    ]
    return {side: own.get(side.lower()) or (spare.pop(0) if spare else "grey") for side in sides}


def _figures(match: Json) -> dict[str, str]:
    """Those that the log supports, and of the rare ones those that happened."""
    return {
        name: heading
        for name, heading in _FIGURES.items()
        if any(
            each[name] if name in ("suicides", "team_kills") else each[name] is not None
            for each in match["players"]
        )
    }


def _grid(match: Json) -> Json:
    busiest = sorted(match["players"], key=lambda each: -each["kills"] - each["deaths"])
    shown = {each["account"] for each in busiest[:_MOST_DUELLISTS] if each["kills"] or each["deaths"]}
    players = [each for each in match["players"] if each["account"] in shown]
    kills = {(each["killer"], each["victim"]): each["kills"] for each in match["duels"]}
    most = max(kills.values(), default=1)
    rows = [
        (
            killer,
            [
                (victim, n := kills.get((killer["account"], victim["account"]), 0), -(-n * _SHADES // most))
                for victim in players
            ],
        )
        for killer in players
    ]
    return {
        "players": players,
        "rows": rows if kills else [],
        "is_cut": len(busiest) > _MOST_DUELLISTS == len(players),
    }
