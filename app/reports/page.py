"""The templates that show a match, and the audit as one web page that needs nothing else."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import TYPE_CHECKING

from matchlog.display.formats import plain, safe
from matchlog.display.game_names import game_name
from matchlog.display.tables import colours_of, filled_table
from matchlog.display.weapon_names import weapon_name
from matchlog.engine.display import Column, Subject, Table
from matchlog.engine.state import Json
from matchlog.engine.words import clock, counted
from matchlog.projections.figures import layout as figure_layout
from matchlog.projections.matches import layout, words
from matchlog.projections.matches.views import PlayerRow
from matchlog.queries.audit import Audit, AuditedMatch
from matchlog.reports.html_tables import table_html

if TYPE_CHECKING:
    from jinja2 import Environment
    from jinja2.runtime import Context

_FILES = files(__package__) / "templates"
THEME, STYLE, SCRIPT = (
    (_FILES / name).read_text(encoding="utf-8") for name in ("theme.css", "report.css", "report.js")
)
# A public server's evening has hundreds of players, and the grid grows with their square.
_MOST_DUELLISTS = 24
_SHADES = 5


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


POLICY = f"default-src 'none'; base-uri 'none'; style-src {_hash(THEME + STYLE)}; script-src {_hash(SCRIPT)}"


@cache
def templates() -> "Environment":
    """The site builds on these. A page's `game` tells how names are spelt, and `link` where a cell leads."""
    from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
    from markupsafe import Markup

    @pass_context
    def as_text(context: "Context", value: object) -> object:
        if value is None or isinstance(value, Markup | int):
            return "" if value is None else value
        return safe(plain(str(value), context["game"]))

    pages = Environment(
        loader=PackageLoader("matchlog.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.globals |= {
        "words": words,
        "layout": layout,
        "figures": figure_layout,
        "filled": filled_table,
        "table_html": table_html,
        "colours_of": colours_of,
        "game_name": game_name,
        "plain": plain,
        "weapon_name": weapon_name,
        "clock": clock,
        "counted": counted,
        "Subject": Subject,
        "scoreboard": _scoreboard,
        "grid": _grid,
    }
    return pages


def report_page(report: Audit) -> str:
    """`report` is an audit with its duels."""
    from markupsafe import Markup

    page = templates().get_template("report.html")
    inlined = {"style": Markup(THEME + STYLE), "script": Markup(SCRIPT), "policy": POLICY}
    return page.render(inlined, report=report, game=report.game, link=None)


def _scoreboard(match: AuditedMatch) -> Table:
    def subject(row: PlayerRow) -> Subject | None:
        return (
            Subject("figure", row.account, ["kills_per_death"]) if row.figures and not row.by_team else None
        )

    ratio = Column("K/D", value=lambda player: player.kills / (player.deaths or 1), subject=subject)
    return layout.players_table(match, ratio)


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
