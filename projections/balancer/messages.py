"""The balancer's reasons and replies in words. They are stored as codes and player numbers."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from matchlog.engine.events.balancer import (
    BalancePlanned,
    BalancerConfigured,
    Move,
    MoveAdvised,
    MoveDeferred,
    MoveOrdered,
    PassedOver,
    ReplyOrdered,
    WarningOrdered,
)
from matchlog.engine.events.base import Event
from matchlog.engine.state import State
from matchlog.projections.roster import Roster

_RULES = {
    "squadless": "first by {sort} of those in no squad on the bigger team",
    "by_sort": "first by {sort} on the bigger team",
    "whole_squad": "in the first squad by {sort} on the bigger team, which moves whole",
    "split_squad": "drawn from the first squad by {sort} on the bigger team, which cannot move whole",
    "to_clan": "most of the clan is on the other team",
    "dealt": "both teams are dealt again by {sort}",
    "clan_together": "the clan is kept on one team",
    "clan_split": "the clan is larger than max_clan_size, so it is divided",
    "fewest_moves": "one of the fewest moves that even the teams' skill",
    "even_chance": "one of the fewest moves that give the teams an even chance",
    "squad_placed": "the squads are put together again",
    "squad_dissolved": "the squad is broken up",
    "asked": "own wish",
    "admin": "an admin's move",
    "switch_undone": "a switch to the winning team is undone",
}
_ASKERS = {
    "timer": "the live check",
    "retry": "the live check, after a move that did not happen",
    "round_end": "the round's end",
    "command": "a command",
    "console": "the console",
    "switch": "undo_switches",
}
_PROTECTIONS = {
    "whitelisted": "whitelisted",
    "just_joined": "only just joined",
    "immune_after_move": "immune after a move",
    "just_moved": "moved a moment ago",
    "moved_by_admin": "moved by an admin",
    "being_moved": "already being moved",
    "move_failed": "an earlier move failed",
    "with_clan": "with most of the clan",
    "clan_split": "placed to divide a clan",
}
_OBSTACLES = {
    "not_live": "the round ended while nobody was watching",
    "server_full": "the server is full",
    "no_teams": "this mode has no teams",
    "protected": "the other players may not be moved",
    "no_rout": "there was no rout and no streak",
    "just_scrambled": "the round before was scrambled",
    "turned_off": "balance_round was turned off",
    "tolerance_unmet": "no moves were found that reach the skill tolerance",
    "chance_unmet": "no moves were found that reach the chance tolerance",
}
_REPLIES = {
    "moving": "You are being moved to team {team}.",
    "moving_other": "{who} is being moved to team {team}.",
    "virtual": "Nobody is moved while virtual_mode is on.",
    "unbalanced": "You cannot move while the teams are unbalanced.",
    "team_full": "The other team is full.",
    "no_team": "{who} is not in a team.",
    "already_moving": "{who} is already being moved.",
    "to_winning_team": "You cannot move to the winning team.",
    "check_started": "The live balancer is started.",
    "check_stopped": "The live balancer is stopped.",
    "no_such_player": "No player's name contains '{detail}'.",
    "ambiguous_player": "That could be any of {who}.",
    "whitelisted": "{who} is whitelisted, and is never moved.",
    "not_whitelisted": "{who} is not whitelisted.",
    "refused": "{detail}",
}


def reason_of(move: Move, state: State) -> str:
    text = _RULES.get(move.reason, move.reason).format(sort=move.sort)
    if move.despite:
        text += f" ({_PROTECTIONS.get(move.despite, move.despite)}, but nobody else could go)"
    if move.reason != "asked":
        text += f"; asked by {_asker(move, state)}"
    return text + _passed_over(move.passed_over, state)


def _asker(event: Move | BalancePlanned, state: State) -> str:
    return _ASKERS.get(event.asked_by) or (_names([event.by], state) if event.by else event.asked_by)


def _passed_over(passed_over: Iterable[PassedOver], state: State) -> str:
    each = [
        f"{_names([one.player], state)} ({_PROTECTIONS.get(one.reason, one.reason)})" for one in passed_over
    ]
    return f"; passed over: {', '.join(each)}" if each else ""


def _names(players: Iterable[int], state: State) -> str:
    return ", ".join(state[Roster].member(player).label for player in players)


def _against(sizes: dict[str, int]) -> str:
    return " against ".join(map(str, sizes.values()))


def _move(move: Move, state: State) -> str:
    where = [f"team {move.team}"] if move.team != move.from_team else []
    if move.squad:
        where.append(f"squad {move.squad}")
    when = " at the next death" if isinstance(move, MoveDeferred) else ""
    return (
        f"{_names([move.player], state)} to {', '.join(where) or 'no squad'}{when}: {reason_of(move, state)}."
    )


def move_in_brief(move: Move, state: State) -> str:
    return _move(replace(move, passed_over=()), state)


def _outcome(kind: str, moves: int, obstacle: str | None) -> str:
    moved = f"{moves} move{'' if moves == 1 else 's'}" if moves else "no moves"
    why = _OBSTACLES.get(obstacle or "", obstacle) or (None if moves else "the teams are balanced")
    link = "but" if moves else "since"
    return f"{kind.capitalize()} balance: {moved}{f', {link} {why}' if why else ''}"


def chances_in_words(first_team: float) -> str:
    percent = round(100 * first_team)
    return f"{percent}% against {100 - percent}%"


def plan_in_words(plan: BalancePlanned, state: State) -> str:
    sizes, gap = _against(plan.sizes), f"{plan.skill_gap:.1f}%"
    if plan.moves:
        sizes += f" becomes {_against(plan.sizes_after)}"
        gap += f" becomes {plan.skill_gap_after:.1f}%"
    figures = f"; {sizes}; skill gap {gap}" if plan.sizes else ""
    if plan.win_chance is not None and plan.win_chance_after is not None:
        figures += f"; chances {chances_in_words(plan.win_chance)}"
        figures += f" become {chances_in_words(plan.win_chance_after)}" if plan.moves else ""
    asked = f"; asked by {_asker(plan, state)}{_passed_over(plan.passed_over, state)}"
    return f"{_outcome(plan.kind, plan.moves, plan.obstacle)}{figures}{asked}."


def _warning(warning: WarningOrdered, state: State) -> str:
    if warning.countdown:
        return f"Balancing in {warning.seconds_left}..."
    return (
        f"The teams are unbalanced, {_against(warning.sizes)}. Balancing in {warning.seconds_left} seconds."
    )


def _reply(reply: ReplyOrdered, state: State) -> str:
    return "\n".join(_reply_lines(reply, state))


def _reply_lines(reply: ReplyOrdered, state: State) -> Iterator[str]:
    values, who = reply.values, _names(reply.players, state)
    if reply.code == "values":
        for name, value in values.items():
            yield f"{name} = {value if isinstance(value, str) else json.dumps(value)}"
        for name, entries in reply.lists.items():
            yield f"{name} = {', '.join(filter(None, map(state.text, entries))) or '(empty)'}"
    elif reply.code == "round_stats":
        yield f"Round statistics after {values['minutes']:.2f} minutes"
        for number, row in enumerate(reply.stats, 1):
            yield (
                f"{number}. {_names([row.player], state)}: score {row.score}, kills {row.kills}, "
                f"deaths {row.deaths}, kdr {row.kdr:.2f}, spm {row.spm:.2f}, kpm {row.kpm:.2f}, "
                f"joined {row.joined_at_ms // 60_000}:{row.joined_at_ms // 1000 % 60:02}"
            )
    elif reply.code == "balanced":
        outcome = _outcome(values["kind"], len(reply.players), values["obstacle"])
        yield f"{outcome}: {who}." if who else f"{outcome}."
    else:
        yield _REPLIES.get(reply.code, reply.code).format(who=who, detail=state.text(reply.detail), **values)


def _configured(event: BalancerConfigured, state: State) -> str | None:
    return (
        f"Ignored, since matchlog has no use for them: {', '.join(event.ignored)}." if event.ignored else None
    )


WORDING: dict[type[Event], Callable[[Any, State], str | None]] = {
    BalancerConfigured: _configured,
    BalancePlanned: plan_in_words,
    MoveOrdered: _move,
    MoveDeferred: _move,
    MoveAdvised: _move,
    WarningOrdered: _warning,
    ReplyOrdered: _reply,
}
