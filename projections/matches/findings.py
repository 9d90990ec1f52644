"""What a referee should look at in a match."""

from collections.abc import Iterator
from typing import Any

from matchlog.projections.matches.conventions import Scoring
from matchlog.projections.matches.model import Match, Place
from matchlog.projections.matches.team_score import comparisons, leader, recount, scoring_of
from matchlog.projections.roster import Roster

Finding = dict[str, Any]


def findings_of(match: Match, roster: Roster) -> list[Finding]:
    return [
        *_score(match),
        *_ending(match),
        *_restarts(match),
        *_restores(match),
        *_players(match, roster),
        *_team_kills(match, roster),
    ]


def name_in(match: Match, roster: Roster, player: int) -> str:
    entrant = match.entrants.get(player)
    return entrant.name if entrant else roster.member(player).label


def _finding(code: str, place: Place, message: str) -> Finding:
    return {"code": code, "message": message, "line": place.line, "version": place.version}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _spelt(score: dict[str, int] | None) -> str:
    return ", ".join(f"{side} {points}" for side, points in (score or {}).items())


def _score(match: Match) -> Iterator[Finding]:
    scoring = scoring_of(match)
    if scoring is Scoring.UNSUPPORTED:
        yield from _unsupported(match)
    gap: dict[str, int] = {}
    for each in comparisons(match, scoring):
        # One lost round would otherwise be reported again after every later round.
        if each.gap and (each.after_round is None or each.gap != gap):
            claim = (
                f"After round {each.after_round} the server" if each.after_round else "The server's result"
            )
            message = f"{claim} says {_spelt(each.claimed)}, but the recount is {_spelt(each.recounted)}."
            yield _finding("score_mismatch", each.place, message)
        gap = each.gap
    score = recount(match, scoring) or match.claim
    if match.ending and match.end and match.ending.winner and score and leader(score) != match.ending.winner:
        message = f"The server names {match.ending.winner} as the winner, but the score is {_spelt(score)}."
        yield _finding("winner_mismatch", match.end, message)


def _unsupported(match: Match) -> Iterator[Finding]:
    if match.rules.scoring is Scoring.ROUNDS_OR_CAPTURES:
        *_, (wins, captures) = zip(
            comparisons(match, Scoring.ROUNDS), comparisons(match, Scoring.CAPTURES), strict=True
        )
        message = (
            f"The server says {_spelt(wins.claimed)}, which neither the rounds won "
            f"({_spelt(wins.recounted)}) nor the logged captures ({_spelt(captures.recounted)}) give."
        )
        yield _finding("score_unsupported", wins.place, message)
    elif match.game and match.claimed_at and not match.rules.free_for_all:
        message = f"The server says {_spelt(match.claim)}, and matchlog cannot recount this mode."
        yield _finding("score_unsupported", match.claimed_at, message)


def _ending(match: Match) -> Iterator[Finding]:
    attempt = match.attempt
    if attempt.rounds_missing:
        message = (
            f"The server counts {_count(attempt.rounds_missing, 'round')} whose play is not in this log."
        )
        yield _finding("rounds_missing", attempt.start, message)
    if match.ending is None:
        how = "the next match begins" if match.end else "the log stops"
        message = f"The match that starts here has no ending: {how} before any result."
        yield _finding("no_ending", attempt.start, message)


def _restarts(match: Match) -> Iterator[Finding]:
    for place, attempt in match.abandoned:
        # One round before a restart is a knife round, which is routine.
        if len(attempt.rounds) > 1:
            score = f" at {_spelt(attempt.rounds[-1].claim)}" if attempt.rounds[-1].claim else ""
            message = f"The match was restarted{score}, so {len(attempt.rounds)} earlier rounds do not count."
            yield _finding("match_restarted", place, message)


def _restores(match: Match) -> Iterator[Finding]:
    for restore in match.attempt.restores:
        first, last = restore.rounds_kept + 1, restore.rounds_kept + len(restore.undone)
        if not restore.undone:
            effect = f"play goes on from the start of round {first}"
        elif first == last:
            winner = restore.undone[0].winner
            effect = f"round {first}{f', won by {winner},' if winner else ''} was undone"
        else:
            effect = f"rounds {first} to {last} were undone"
        yield _finding(
            "round_restored", restore.place, f"A backup at {_spelt(restore.score)} was loaded: {effect}."
        )


def _players(match: Match, roster: Roster) -> Iterator[Finding]:
    if match.attempt.rounds_missing:
        return
    for (player, figure), difference in match.attempt.differences.items():
        message = (
            f"For {name_in(match, roster, player)} the server says {figure.replace('_', ' ')} "
            f"{difference.claimed}, but the recount up to there is {difference.recounted}."
        )
        yield _finding("player_mismatch", difference.place, message)


def _team_kills(match: Match, roster: Roster) -> Iterator[Finding]:
    for place, kill in () if match.rules.free_for_all else match.attempt.team_kills:
        killer, victim = name_in(match, roster, kill.killer or 0), name_in(match, roster, kill.victim)
        weapon = f" with {kill.weapon}" if kill.weapon else ""
        yield _finding("team_kill", place, f"{killer} killed team mate {victim}{weapon}.")
