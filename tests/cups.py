"""A competition driven through `send` and `show`, with the entrants "1", "2" and so on by seed."""

from matchlog.testing import Scenario


def names(size):
    return [str(seed) for seed in range(1, size + 1)]


def favourite(game):
    return min(game["sides"], key=int)


class Cup:
    def __init__(self, format, field, *, start=True, session=None, **options):
        self.scenario = Scenario()
        self.session = session or self.scenario.session
        entrants = names(field) if isinstance(field, int) else field
        self.send("create_competition", format=format, entrants=entrants, options=options)
        if start:
            self.send("start_competition")

    def send(self, type, **fields):
        return self.session.send({"type": type, "competition": "cup", **fields})

    def when(self, type, **fields):
        return self.scenario.when({"type": type, "competition": "cup", **fields})

    @property
    def view(self):
        return self.session.send({"type": "show", "view": "competition"}).view["cup"]

    @property
    def places(self):
        return {row["entrant"]: row["place"] for row in self.view["standings"]}

    def open(self):
        view = self.view
        return [game for game in view["games"] if game["game"] in view["open"]]

    def game(self, *sides):
        """The latest between them."""
        return [game for game in self.view["games"] if set(sides) <= set(game["sides"])][-1]

    def pairs(self, round):
        """As in "8-9 4-13", with "1-" for a bye."""
        games = (game["sides"] for game in self.view["games"] if game["round"] == round)
        return " ".join(f"{first}-{second or ''}" for first, second in games)

    def beats(self, winner, loser, **fields):
        return self.send("report_result", game=self.game(winner, loser)["game"], winner=winner, **fields)

    def correct(self, winner, loser, **fields):
        return self.send("correct_result", game=self.game(winner, loser)["game"], winner=winner, **fields)

    def play_open(self, pick=favourite):
        results = [{"game": game["game"], "winner": pick(game)} for game in self.open()]
        self.send("report_results", results=results)
        return results

    def finish(self, pick=favourite):
        while self.play_open(pick):
            pass
        assert self.view["over"]
        return self
