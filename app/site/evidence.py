"""The evidence of all of a match's figures, which its page loads when the first figure is opened."""

from typing import Any

import msgspec

from matchlog.display.events import present_events
from matchlog.display.formats import safe
from matchlog.display.sentences import sentence
from matchlog.engine.events.base import Event
from matchlog.engine.registry import Registry
from matchlog.engine.state import Json, State
from matchlog.engine.words import clock
from matchlog.projections.figures.catalogue import figures_in
from matchlog.projections.figures.declaring import Count, Split
from matchlog.projections.figures.play import Act
from matchlog.projections.figures.sheet import Sheet


def evidence_script(sheet: Sheet, registry: Registry, state: State) -> str:
    """A script, since a page in a folder may not fetch JSON."""
    play, acts = sheet.play, dict[int, Act[Event]]()
    figures = figures_in(play.match.game)
    splits = {name: each for name, each in figures.items() if isinstance(each, Split)}

    def credits_of(player: int, count: str) -> list[Any]:
        """Each as its version, its amount, the versions that it rests on, and its key in each split."""
        own = [split for name, split in splits.items() if count in sheet.counts_behind(figures[name])]
        credits = [credit for _, credit in sheet.evidence(count, player)]
        acts.update((act.version, act) for credit in credits for act in (credit.act, *credit.because))
        return [
            [
                credit.act.version,
                credit.amount,
                [act.version for act in credit.because],
                {split.name: split.key(play, credit) for split in own},
            ]
            for credit in credits
        ]

    def told(act: Act[Event]) -> list[Any]:
        body = msgspec.json.encode(act.event).decode()
        [event] = present_events(act.version, [act.event], [body], registry, state)
        text = safe(sentence(event, act.event, registry, state))
        return [act.event.line, clock(act.event.at_ms), act.round if play.rounds else None, text]

    counts = [name for name, each in figures.items() if isinstance(each, Count)]
    evidence: Json = {
        "figures": {
            name: {"meaning": each.meaning, "counts": sheet.counts_behind(each)}
            for name, each in figures.items()
        },
        "credits": {
            play.roster.key(player): {count: credits_of(player, count) for count in counts}
            for player in play.players
        },
    }
    evidence["events"] = {version: told(act) for version, act in acts.items()}
    return f"matchlogEvidence = {msgspec.json.encode(evidence).decode()};\n"
