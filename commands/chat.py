"""Talking. Some chat is also a command to the balancer."""

from collections.abc import Iterator
from typing import Literal

from matchlog.commands.balancer.chat import chat_requests
from matchlog.commands.fields import Account, Text
from matchlog.commands.roster import known_player
from matchlog.engine.context import Context
from matchlog.engine.events.base import Event
from matchlog.engine.events.roster import ChatSent
from matchlog.engine.system import Command, System


class Chat(Command, frozen=True, tag="chat"):
    player: Account
    text: Text
    audience: Literal["all", "team", "private"] = "all"

    def decide(self, context: Context) -> Iterator[Event]:
        member = known_player(context, self.player)
        yield ChatSent(member.number, context.personal(self.text), self.audience)
        yield from chat_requests(context, member, self.text)


SYSTEM = System("chat", commands=[Chat])
