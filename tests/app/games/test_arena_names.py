"""No name changes a figure or a result in the real logs of the arena games."""

import re
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support import RECORDED, audit_of, sample

PIECES = [
    *(" killed ", " by MOD_RAILGUN", " by UT_MOD_M4 5", ": ", " ", "<world>", "  0:00 ", "-" * 20, "\r"),
    *("InitGame: ", r"\mapname\x", "Exit: Fraglimit hit.", "\\", r"\t\2", r"\n\x", r"\skill\1"),
    *("\\id\\" + "A" * 32, "\t", "\t1", "\tTrue", "\tkill\t1"),
]
SAMPLES = ["quake3_qgames.log", "quake3_long_uptime.log", "openarena_ctf.log", "ut99_dm_turbine.log"]
SOURCES = [*SAMPLES, "openarena-tdm.log", "openarena-ctf.log", "openarena-duel.log"]
FIGURES = ("account", "team", "bot", "kills", "deaths", "suicides", "team_kills", "score", "server")


@cache
def text_of(source, most_lines):
    path = sample(source) if source in SAMPLES else RECORDED / source
    lines = path.read_bytes().decode("latin-1").split("\n")
    return "\n".join([*[line for line in lines if "item_" not in line][:most_lines], ""])


def outcome(text):
    report = audit_of(text.encode("latin-1"))
    return report["source"]["unread_lines"], [
        [match[key] for key in ("game", "map", "verdict", "winner", "score")]
        + [[player[figure] for figure in FIGURES] for player in match["players"]]
        for match in report["matches"]
    ]


true_outcome = cache(outcome)


@pytest.mark.parametrize("source", SOURCES)
def test_a_hostile_name_changes_nothing(source, long):
    text = text_of(source, None if long else 1200)
    names = sorted(
        {*re.findall(r"Changed: \d+ n\\([^\\]+)", text), *re.findall(r"\tConnect\t([^\t]+)", text)}
    )
    names = [name for name in names if name != "UnnamedPlayer"]

    @settings(max_examples=30 if long else 4, suppress_health_check=list(HealthCheck), deadline=None)
    @given(st.sampled_from(names), st.lists(st.sampled_from(PIECES + names), min_size=2, max_size=6))
    def check(name, pieces):
        as_name = rf"(?:(?<=[ \t])|(?<= n\\)){re.escape(name)}(?=\\t\\|\t|: | killed | by | now |$)"
        renamed, count = re.subn(as_name, lambda found: "".join(pieces) + "~", text, flags=re.MULTILINE)
        assert count
        assert outcome(renamed) == true_outcome(text)

    check()
