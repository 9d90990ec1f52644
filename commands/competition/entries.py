"""Creating a competition, and entering, seeding and leaving it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from typing import Annotated, Any

from msgspec import Meta

from matchlog.commands.competition import options as rules
from matchlog.commands.competition.lookup import (
    known_competition,
    known_entrant,
    optional_personal,
    started_competition,
    unstarted_competition,
)
from matchlog.commands.fields import Label, Text
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.competition import (
    CURRENT_RULES,
    CompetitionChanged,
    CompetitionCreated,
    CompetitionStarted,
    EntrantReinstated,
    EntrantsRegistered,
    EntrantsSeeded,
    EntrantWithdrew,
)
from matchlog.engine.registry import unknown
from matchlog.engine.system import Command
from matchlog.projections.competition.competitions import Competitions
from matchlog.projections.competition.model import Competition

Rating = Annotated[float, Meta(ge=-1e12, le=1e12)]

_ERASED_NAME = re.compile(r"#\d+", re.ASCII)


def _refuse_repeats(names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Refusal("repeated_entrant", f"The entrant {quoted(name)} is listed {count} times.")


def _registered(context: Context, competition: Competition, names: Sequence[str]) -> Event:
    if len(competition.seeds) + len(names) > rules.MAX_ENTRANTS:
        raise rules.too_many_entrants()
    for name in names:
        if name.isspace() or _ERASED_NAME.fullmatch(name):
            why = "it is blank" if name.isspace() else "that form is kept for erased names"
            raise Refusal("bad_entrant", f"{quoted(name)} cannot name an entrant: {why}.")
    numbered = enumerate(names, len(competition.names) + 1)
    return EntrantsRegistered(competition.name, {number: context.personal(name) for number, name in numbered})


class CreateCompetition(Command, frozen=True, tag="create_competition"):
    competition: Label
    format: Label
    entrants: tuple[Label, ...] = ()
    options: dict[str, Any] = {}

    def decide(self, context: Context) -> Iterator[Event]:
        if self.competition in context.state[Competitions].by_name:
            raise Refusal("competition_exists", f"There is already a competition {quoted(self.competition)}.")
        if self.format not in rules.FORMATS:
            raise Refusal("unknown_format", unknown("format", self.format, rules.FORMATS))
        format = self.format
        options = rules.with_changes(format, rules.defaults(format, self.options), self.options)
        _refuse_repeats(self.entrants)
        yield (created := CompetitionCreated(self.competition, format, options))
        if self.entrants:
            yield _registered(context, Competition(created), self.entrants)


class ChangeCompetition(Command, frozen=True, tag="change_competition"):
    """Changes options. Those that are left out stay as they are."""

    competition: Label
    options: dict[str, Any]

    def decide(self, context: Context) -> Iterator[Event]:
        competition = known_competition(context.state, self.competition)
        options = rules.with_changes(competition.format, competition.options, self.options)
        for name in self.options:
            if getattr(options, name) == getattr(competition.options, name):
                continue
            if name == "compat":
                raise Refusal("bad_setting", "The option compat is chosen when a competition is created.")
            if competition.started and name != "prizes":
                raise Refusal("already_started", f"After the start only prizes can change, not {name}.")
        if options != competition.options:
            yield CompetitionChanged(self.competition, options)


class Register(Command, frozen=True, tag="register"):
    competition: Label
    entrant: Label

    def decide(self, context: Context) -> Iterator[Event]:
        competition = unstarted_competition(context.state, self.competition)
        if self.entrant not in competition.numbers:
            yield _registered(context, competition, [self.entrant])


class SeedCompetition(Command, frozen=True, tag="seed_competition"):
    """Sets the seeds: first `entrants` in that order, then the rest by `ratings`, then as they stood."""

    competition: Label
    entrants: tuple[Label, ...] = ()
    ratings: dict[Label, Rating] = {}

    def decide(self, context: Context) -> Iterator[Event]:
        competition = unstarted_competition(context.state, self.competition)
        _refuse_repeats(self.entrants)
        listed = [known_entrant(competition, name) for name in self.entrants]
        ratings = {known_entrant(competition, name): rating for name, rating in self.ratings.items()}
        by_rating = sorted(competition.seeds, key=lambda entrant: -ratings.get(entrant, -inf))
        order = tuple(dict.fromkeys([*listed, *by_rating]))
        if order != tuple(competition.seeds) or not ratings.items() <= competition.ratings.items():
            yield EntrantsSeeded(self.competition, order, ratings)


class StartCompetition(Command, frozen=True, tag="start_competition"):
    competition: Label

    def decide(self, context: Context) -> Iterator[Event]:
        yield self.event(unstarted_competition(context.state, self.competition))

    def event(self, competition: Competition) -> CompetitionStarted:
        rules.check_field(competition)
        return CompetitionStarted(self.competition, rules.planned_rounds(competition), CURRENT_RULES)


class Withdraw(Command, frozen=True, tag="withdraw"):
    """A withdrawal undoes the registration or, after the start, makes the entrant's games walkovers."""

    competition: Label
    entrant: Label
    disqualified: bool = False
    keep_pairings: bool = False
    by: Label | None = None
    reason: Text | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        competition = known_competition(context.state, self.competition)
        entrant = known_entrant(competition, self.entrant)
        earlier = competition.withdrawn.get(entrant)
        if earlier and earlier.disqualified >= self.disqualified:
            return
        if competition.over and not self.disqualified:
            raise Refusal("competition_over", f"The competition {quoted(self.competition)} is over.")
        by, reason = optional_personal(context, self.by), optional_personal(context, self.reason)
        yield EntrantWithdrew(self.competition, entrant, self.disqualified, self.keep_pairings, by, reason)


class Reinstate(Command, frozen=True, tag="reinstate"):
    competition: Label
    entrant: Label

    def decide(self, context: Context) -> Iterator[Event]:
        competition = started_competition(context.state, self.competition)
        if (entrant := known_entrant(competition, self.entrant)) in competition.withdrawn:
            yield EntrantReinstated(self.competition, entrant)


COMMANDS = (
    CreateCompetition,
    ChangeCompetition,
    Register,
    SeedCompetition,
    StartCompetition,
    Withdraw,
    Reinstate,
)
