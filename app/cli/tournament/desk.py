"""What the tournament commands share: finding the competition, sending to it, and saying what followed."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import click

from matchlog.cli.options import current_log, db_option, json_option
from matchlog.cli.output import complain, print_json, say
from matchlog.cli.tournament.wording import Json, changes
from matchlog.commands.competition.lookup import unknown_entrant
from matchlog.engine.errors import MatchlogError, Refusal, quoted
from matchlog.session import Reply


def loosely(name: str) -> str:
    """What two spellings of one name have in common."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def subcommand(name: str) -> Callable[[Callable[..., None]], click.Command]:
    session = click.option("--session", help="The session that holds it.  [default: NAME]")
    return lambda function: click.command(name)(
        click.argument("name")(session(json_option(db_option(function))))
    )


def why_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--by", help="Who decided, for the record."),
        click.option("--reason", help="Why, for the record."),
        click.option(
            "--keep-pairings", is_flag=True, help="Leave a Swiss round that has no result yet as it is."
        ),
    ):
        function = option(function)
    return function


class Desk:
    """A competition that exists. Opening it takes in any new ruling on a match that a result rests on."""

    def __init__(self, name: str, session: str | None, as_json: bool) -> None:
        self.log, self.as_json = current_log(), as_json
        self.session = self.log.session(session or name)
        views = self.session.send({"type": "show", "view": "competition"}).view
        if name not in views and (session or len(views) != 1):
            hint = (
                f"it holds {', '.join(map(quoted, views))}"
                if views
                else "`matchlog tournament list` shows them"
            )
            raise MatchlogError(
                "unknown_competition", f"There is no competition {quoted(name)} in that session; {hint}."
            )
        self.name: str = name if name in views else next(iter(views))
        self.view: Json = views[self.name]
        if any(each["match"] for game in self.view["games"] for each in (game, *game["legs"])):
            self._follow_rulings()

    def _follow_rulings(self) -> None:
        from matchlog.competition import follow_rulings

        if follow_rulings(self.log, self.session, self.name, clock=True):
            for line in ("A referee has ruled on a match since its result was taken.", *self.refresh()):
                complain(line)

    def refresh(self) -> list[str]:
        """Gives what has changed, in words."""
        show = {"type": "show", "view": "competition", "options": {"competition": self.name}}
        before, self.view = self.view, self.session.send(show).view[self.name]
        return list(changes(before, self.view))

    def entrant(self, typed: str) -> str:
        """Letter case and spacing do not matter where only one entrant fits."""
        names: list[str] = [row["entrant"] for row in self.view["entrants"]]
        fitting = [typed] if typed in names else [name for name in names if loosely(name) == loosely(typed)]
        if len(fitting) != 1:
            raise unknown_entrant(typed, names)
        return fitting[0]

    def command(self, kind: str, **fields: Any) -> Json:
        return {"type": kind, "competition": self.name, **fields}

    def send(self, *commands: Json) -> None:
        self.tell(self.session.send_batch(commands, clock=True))

    def tell(self, replies: Sequence[Reply | Refusal]) -> None:
        events = [event for reply in replies if isinstance(reply, Reply) for event in reply.events or ()]
        refusal = next((reply for reply in replies if isinstance(reply, Refusal)), None)
        if self.as_json:
            why = {"code": refusal.code, "message": refusal.message} if refusal else {}
            print_json({"ok": not refusal, **why, "version": self.session.version, "events": events})
        elif events:
            for line in self.refresh() or ["Done."]:
                say(line)
        elif not refusal:
            say("That is already so.")
        if refusal:
            raise refusal
