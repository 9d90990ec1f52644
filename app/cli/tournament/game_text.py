"""Games, and what a command changed, in words."""

import json
from collections.abc import Iterator, Sequence

from matchlog.display.formats import counted
from matchlog.engine.state import Json

_MAX_LISTED = 16


def figure(number: float) -> str:
    return f"{number:,.2f}".rstrip("0").rstrip(".")


def listed(words: Sequence[object]) -> str:
    *most, last = map(str, words if len(words) <= _MAX_LISTED else [*words[:8], f"{len(words) - 8:,} more"])
    return f"{', '.join(most)} and {last}" if most else last


def outcome(sides: Sequence[str], result: Json) -> str:
    winner, score = result["winner"], result["score"]
    if sides[1] is None:
        return f"a bye for {winner}"
    if winner == sides[1]:
        sides, score = sides[::-1], score and score[::-1]
    points = f" {figure(score[0])}-{figure(score[1])}" if score else ""
    if winner is None:
        return f"{sides[0]} and {sides[1]} " + ("both forfeited" if result["forfeit"] else f"drew{points}")
    how = " by walkover" if result.get("status") == "walkover" else " by forfeit" if result["forfeit"] else ""
    return f"{winner} beat {sides[1]}{points}{how}"


def is_bye(game: Json) -> bool:
    """Its number is left unsaid: no bracket shows it, and no command takes it."""
    return game["sides"][1] is None


def has_result(game: Json) -> bool:
    return game["status"] in ("played", "walkover", "bye") or bool(game["winner"] or game["forfeit"])


def legs_won(game: Json) -> list[int]:
    return [sum(leg["winner"] == side for leg in game["legs"]) for side in game["sides"]]


def describe(game: Json) -> str:
    if has_result(game):
        return outcome(game["sides"], game)
    so_far = ", {}-{} so far".format(*legs_won(game)) if game["legs"] else ""
    series = f" (best of {game['best_of']}{so_far})" if game["best_of"] > 1 else ""
    return " v ".join(game["sides"]) + series


def round_names(view: Json) -> dict[int, str]:
    return {row["round"]: row["name"] for row in view["rounds"]}


def stage(game: Json, names: dict[int, str]) -> str:
    name = (
        "Third place"
        if game["bracket"] == "third_place"
        else names.get(game["round"], f"Round {game['round']}")
    )
    return f"{name}, group {game['group']}" if game.get("group") else name


def progress(view: Json) -> str:
    """How far a league or a Swiss has come."""
    unplayed = [game for game in view["games"] if game["status"] in ("open", "scheduled")]
    if not unplayed or view["upcoming"] or unplayed[0]["bracket"]:
        return ""
    total = "" if view["format"] == "swiss_bracket" else f" of {len(view['rounds'])}"
    return f", round {unplayed[0]['round']}{total}"


def why(decision: Json) -> str:
    words = ": ".join(filter(None, (decision["by"], decision["reason"])))
    return f" ({words})" if words else ""


def departure(name: str, left: Json) -> str:
    return f"{'Disqualified' if left['disqualified'] else 'Withdrawn'}: {name}{why(left)}."


def correction(each: Json) -> str:
    now, was = (
        outcome(each["sides"], each[key]) if each[key]["played"] else "no result" for key in ("to", "from")
    )
    return f"Corrected game {each['game']}: {now}, instead of {was}{why(each)}."


def ending(view: Json) -> str:
    standings = view["standings"]
    if view["format"] == "swiss_bracket":
        qualified = [row["entrant"] for row in standings if row["status"] == "qualified"]
        return f"It is over. Qualified: {listed(qualified or ['nobody'])}."
    first = [row["entrant"] for row in standings if row["place"] == standings[0]["place"]]
    return f"It is over. First place: {listed(first)}."


def _capped(lines: list[str], noun: str) -> list[str]:
    more = len(lines) - _MAX_LISTED
    return lines if more <= 1 else [*lines[:_MAX_LISTED], f"  and {counted(more, f'more {noun}')}"]


def _entrant_changes(before: Json, after: Json) -> Iterator[str]:
    was, now = ({row["entrant"]: row["withdrawn"] for row in view["entrants"]} for view in (before, after))
    for verb, names in (
        ("Registered", [n for n in now if n not in was]),
        ("Removed", [n for n in was if n not in now]),
    ):
        if names:
            yield f"{verb} {listed(names)}, which makes {counted(len(now), 'entrant')}."
    if was.keys() == now.keys() and list(was) != list(now):
        yield f"The seeds are now {listed(list(now))}."
    for name, left in now.items():
        if left != was.get(name):
            yield departure(name, left) if left else f"Reinstated: {name}."


def changes(before: Json, after: Json) -> Iterator[str]:
    """What happened between two views of a competition."""
    yield from _entrant_changes(before, after)
    for name, value in after["options"].items():
        if value != before["options"][name]:
            yield f"The option {name} is now {json.dumps(value)}."
    corrections = after["corrections"][len(before["corrections"]) :]
    yield from map(correction, corrections)
    voided = after["voided"][len(before["voided"]) :]
    was = {game["game"]: game for game in before["games"]}
    for game in voided:
        told = describe(was.pop(game["game"], game))
        yield f"Voided: {told}." if is_bye(game) else f"Voided game {game['game']}: {told}."
    corrected, names = {each["game"] for each in corrections}, round_names(after)
    gone = {row["entrant"] for row in after["entrants"] if row["withdrawn"]}
    results, opened = [], []
    for game in after["games"]:
        earlier = was.get(game["game"])
        is_new = earlier is None or describe(earlier) != describe(game)
        if game["status"] == "open" and (is_new or (earlier and earlier["status"] != "open")):
            opened.append(f"  {game['game']:>3}  {describe(game)}  [{stage(game, names)}]")
        elif is_new and has_result(game) and game["game"] not in corrected and game["winner"] not in gone:
            told = describe(game)
            results.append(
                f"{stage(game, names)}: {told}."
                if game["status"] == "bye"
                else f"Game {game['game']}: {told}."
            )
    yield from _capped(results, "result")
    if opened:
        yield from ("To play:", *_capped(opened, "game"))
    if after["to_pair"] and after["to_pair"] != before["to_pair"]:
        yield f"{names.get(after['to_pair']['round'], 'The next round')} waits for its pairs."
    if after["over"] and (not before["over"] or ending(before) != ending(after)):
        yield ending(after)
