"""The audit as one web page that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from matchlog.display.formats import plain, safe
from matchlog.display.game_names import game_name
from matchlog.display.tables import colours_of, filled_table
from matchlog.engine.display import Column
from matchlog.engine.state import Json
from matchlog.engine.words import clock, counted
from matchlog.projections.figures import layout as figure_layout
from matchlog.projections.matches import layout, words
from matchlog.queries.audit import Audit, AuditedMatch

_TEMPLATES = files(__package__) / "templates"
_STYLE, _SCRIPT = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
_KILLS_PER_DEATH = Column("K/D", value=lambda player: player.kills / (player.deaths or 1))
# A public server's evening has hundreds of players, and the grid grows with their square.
_MOST_DUELLISTS = 24
_SHADES = 5


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


POLICY = f"default-src 'none'; base-uri 'none'; style-src {_hash(_STYLE)}; script-src {_hash(_SCRIPT)}"


def report_page(report: Audit) -> str:
    """`report` is an audit with its duels."""
    from jinja2 import Environment, StrictUndefined
    from markupsafe import Markup

    def as_text(value: object) -> object:
        if value is None or isinstance(value, Markup):
            return "" if value is None else value
        return safe(plain(str(value), report.game))

    pages = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals |= {
        "words": words,
        "layout": layout,
        "figures": figure_layout,
        "filled": filled_table,
        "colours_of": colours_of,
        "game_name": game_name,
        "clock": clock,
        "counted": counted,
        "kills_per_death": _KILLS_PER_DEATH,
        "grid": _grid,
    }
    template = pages.from_string((_TEMPLATES / "report.html").read_text(encoding="utf-8"))
    return template.render(report=report, style=Markup(_STYLE), script=Markup(_SCRIPT), policy=POLICY)


def _grid(match: AuditedMatch) -> Json:
    busiest = sorted(match.players, key=lambda each: -each.kills - each.deaths)
    shown = {each.account for each in busiest[:_MOST_DUELLISTS] if each.kills or each.deaths}
    players = [each for each in match.players if each.account in shown]
    kills = {(each.killer, each.victim): each.kills for each in match.duels or ()}
    most = max(kills.values(), default=1)
    rows = [
        (
            killer,
            [
                (victim, n := kills.get((killer.account, victim.account), 0), -(-n * _SHADES // most))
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
