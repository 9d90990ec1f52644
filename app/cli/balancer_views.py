"""The teams and the balancer's orders, as people read them."""

from matchlog.cli.tables import Page
from matchlog.display.formats import clock
from matchlog.engine.state import Json

_STATES = {
    "off": "is off",
    "stopped": "does no live checks",
    "waiting": "is watching",
    "warning": "is warning the players",
    "round_wait": "is waiting after the round",
    "given_up": "is waiting for the teams to change, since its plans changed nothing",
}
_FIGURES = {"score": "Score", "kills": "Kills", "deaths": "Deaths", "kdr": "KDR", "spm": "SPM", "kpm": "KPM"}


def print_teams(view: Json) -> None:
    page, balancer = Page(view["game"]), view["balancer"]
    names = {team: view["team_names"].get(team, f"Team {team}") for team in view["teams"]}
    if view["teams"]:
        sizes = " against ".join(str(len(players)) for players in view["teams"].values())
        gap = f"skill gap {view['skill_gap']:.1f}% (by {view['skill_source']})"
        page.line(f"{'Balanced' if view['balanced'] else 'UNBALANCED'}: {sizes}, {gap}", "bold")
    else:
        page.line("This mode has no teams.", "bold")
    due = "" if balancer["due_ms"] is None else f", and acts at {clock(balancer['due_ms'])}"
    page.line(f"Round {view['round']['number']}. The balancer {_STATES[balancer['state']]}{due}.")
    if balancer["last_plan"]:
        page.line(balancer["last_plan"])
    lists = [
        *((names[team], keys) for team, keys in view["teams"].items()),
        ("In no team", view["unassigned"]),
    ]
    for title, keys in lists:
        players = sorted((view["players"][key] for key in keys), key=lambda row: str(row["squad"]).zfill(9))
        rows = [
            (row["squad"] or None, row["name"], row["clan"], *map(row.get, _FIGURES), row["skill"])
            for row in players
        ]
        page.table(title, ("Squad", "Player", "Clan", *_FIGURES.values(), "Skill"), rows)
    orders = [
        (clock(each["at_ms"]), each["name"], each["team"], each["squad"] or None, each["status"], each["why"])
        for each in view["orders"]
    ]
    page.table("Latest orders", ("Time", "Player", "Team", "Squad", "Status", "Why"), orders)


PRINTERS = {"teams": print_teams}
