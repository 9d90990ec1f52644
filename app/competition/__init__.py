"""Tournaments beyond the JSON commands: solvers, odds, pairing policies, imported matches and exports."""

from matchlog.competition.brackets_viewer_export import brackets_viewer
from matchlog.competition.evidence import follow_rulings, ratings_in, report_match
from matchlog.competition.importing import import_matches
from matchlog.competition.playing import odds, pair, play
from matchlog.competition.policies import Policies
from matchlog.competition.solvers import Contender, better_wins, bradley_terry, coin_flip, logistic

__all__ = [
    "Contender",
    "Policies",
    "better_wins",
    "brackets_viewer",
    "bradley_terry",
    "coin_flip",
    "follow_rulings",
    "import_matches",
    "logistic",
    "odds",
    "pair",
    "play",
    "ratings_in",
    "report_match",
]
