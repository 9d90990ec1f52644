"""Who is on the server, under which name and in which team, and what they say."""

from matchlog.engine.events.base import Event, Personal, Player


class PlayerJoined(Event, frozen=True, tag="player_joined"):
    """`inferred` means that the player was seen to be there, with no line for the arrival."""

    player: Player
    account: Personal | None = None
    name: Personal | None = None
    team: str | None = None
    squad: int | str | None = None
    clan: Personal | None = None
    bot: bool = False
    inferred: bool = False


class PlayerIdentified(Event, frozen=True, tag="player_identified"):
    """Something about a player that the game told only after the join."""

    player: Player
    account: Personal | None = None
    clan: Personal | None = None
    bot: bool = False


class PlayerLeft(Event, frozen=True, tag="player_left"):
    """`reason` is `kicked`, `banned`, `timed_out` or `map_change`, where one is known."""

    player: Player
    reason: str | None = None


class PlayerRenamed(Event, frozen=True, tag="player_renamed"):
    player: Player
    name: Personal


class PlayerMoved(Event, frozen=True, tag="player_moved"):
    """`inferred` means that the player was seen in the new team, with no line for the move.

    `by` is the admin who made the move, where the game says so.
    """

    player: Player
    team: str | None
    squad: int | str | None = None
    inferred: bool = False
    by: Personal | None = None


class ChatSent(Event, frozen=True, tag="chat_sent"):
    """`player` is None for the console or an unknown speaker. `audience`: `all`, `team` or `private`."""

    player: Player | None
    text: Personal
    audience: str = "all"

    def is_private(self) -> bool:
        return self.audience != "all"


EVENTS = (PlayerJoined, PlayerIdentified, PlayerLeft, PlayerRenamed, PlayerMoved, ChatSent)
