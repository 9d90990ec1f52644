"""The balancer's settings, and what they make of the game's teams, clans and names."""

import re
from collections.abc import Iterable

from matchlog.engine.events.balancer import BalancerConfigured
from matchlog.engine.events.balancer_settings import DEFAULT_TEAMS, NAME_LISTS, BalancerSettings
from matchlog.engine.events.base import Personal
from matchlog.engine.events.roster import PlayerJoined, PlayerMoved
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.accounts import looks_like_account
from matchlog.projections.matches.conventions import Scoring
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.roster import Member, Roster, is_side

# The rounds of these games last many minutes, and a game that sends commands says what a round is.
_LONG_ROUNDS = (None, "tf2")
_COLOUR = re.compile(r"\^[0-9]")
_TAG = re.compile(r"\s*(?:\[([^][]{1,12})\]|\{([^{}]{1,12})\}|=([^=]{1,12})=)\s*\S")


def squad_of(squad: int | str | None) -> int | str:
    """A squad's number or name, or 0 for none. Some games send their numbers as text."""
    return int(squad) if isinstance(squad, str) and squad.isascii() and squad.isdigit() else squad or 0


class Setup(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]
        self._sides_seen: dict[str, None] = {}
        self.on = False
        self.settings = BalancerSettings()
        self.lists: dict[str, list[str]] = {name: [] for name in NAME_LISTS}

    @handles(BalancerConfigured)
    def _configure(self, event: BalancerConfigured) -> None:
        self.on, self.settings = True, event.in_force
        self.lists = {name: self.texts(getattr(event.settings, name)) for name in NAME_LISTS}

    @handles(PlayerJoined, PlayerMoved)
    def _see_team(self, event: PlayerJoined | PlayerMoved) -> None:
        if event.team is not None and event.team != "0" and is_side(event.team):
            self._sides_seen[event.team] = None

    def texts(self, names: Iterable[Personal]) -> list[str]:
        return [text for name in names if (text := self.state.text(name)) is not None]

    @property
    def teams(self) -> tuple[str, ...]:
        """The two teams, or none in a free-for-all. The default gives way to the game's own names."""
        rules, seen = self._history.current.rules, self._sides_seen
        if rules.free_for_all:
            return ()
        if self.settings.teams != DEFAULT_TEAMS or any(team in seen for team in DEFAULT_TEAMS):
            return self.settings.teams
        names = iter(seen)
        return rules.sides or ((next(names), next(names)) if len(seen) > 1 else DEFAULT_TEAMS)

    @property
    def balances_after_match(self) -> bool:
        """By default so in a game of short rounds, unless a setting that counts rounds is in use."""
        settings, match = self.settings, self._history.current
        if settings.balance_after != "auto":
            return settings.balance_after == "match"
        counts_rounds = settings.round_interval > 1 or settings.map_intervals
        waits_for_rout = settings.scramble_after_margin or settings.scramble_after_streak
        has_short_rounds = match.rules.scoring is Scoring.ROUNDS and match.game not in _LONG_ROUNDS
        return has_short_rounds and not (counts_rounds or waits_for_rout)

    def other_team(self, team: str) -> str:
        return self.teams[1 - self.teams.index(team)]

    def clan_of(self, member: Member) -> str | None:
        """The player's clan tag, in upper case since tags ignore case."""
        tag = member.clan
        if (
            not tag
            and self.settings.clan_from_name
            and (found := _TAG.match(_COLOUR.sub("", member.name or "")))
        ):
            tag = found[found.lastindex or 0]
        return (tag or "").strip().upper() or None

    def is_admin(self, member: Member) -> bool:
        by_account = any(self._roster.find(each) is member for each in self.lists["admin_accounts"])
        return by_account or self._listed(member, self.lists["admin_list"])

    def admins(self) -> list[Member]:
        return [member for member in self._roster.present.values() if self.is_admin(member)]

    def first_admin(self) -> Member | None:
        entry = [*self.lists["admin_list"], *self.lists["admin_accounts"]][:1]
        return next((member for member in self.admins() if self._listed(member, entry)), None)

    def is_whitelisted(self, member: Member) -> bool:
        if not self.settings.use_white_list:
            return False
        clans = [tag.upper() for tag in self.lists["clan_move_wlist"] + self.lists["clan_safe_wlist"]]
        players = self.lists["player_move_wlist"] + self.lists["player_safe_wlist"]
        return self.clan_of(member) in clans or self._listed(member, players)

    def _listed(self, member: Member, entries: Iterable[str]) -> bool:
        """An entry that is an account is never matched by a name, which anyone can take."""
        for entry in entries:
            owner = self._roster.find(entry)
            if owner is member or (owner is None and entry == member.name and not looks_like_account(entry)):
                return True
        return False
