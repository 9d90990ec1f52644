"""Small logs with hard cases. `fixtures/cases/cases.json` has the right values, as paths into the audit."""

import json
import re

import pytest

from support import FIXTURES, audit_of

CASES = FIXTURES / "cases"
LOG_CASES = [case for case in json.loads((CASES / "cases.json").read_text()) if case["file"].endswith(".log")]
STEP = re.compile(r"\.?(\w+)|\[(\d+)\]|\[(\w+)=(.*?)\](?=\.|$)|\[\*\]")


def at(value, path):
    for step in STEP.finditer(path):
        key, index, field, wanted = step.groups()
        if key == "length":
            value = len(value)
        elif key and isinstance(value, list):
            found = [each[key] for each in value]
            [value] = [[item for each in found for item in each]] if isinstance(found[0], list) else found
        elif key or index:
            value = value[key or int(index)]
        elif field:
            value = [each for each in value if each[field] == wanted]
    return value


@pytest.mark.parametrize("case", LOG_CASES, ids=lambda case: case["file"])
def test_case(case):
    report = audit_of(CASES / case["file"])
    assert {path: at(report, path) for path in case["expected"]} == case["expected"]


@pytest.mark.parametrize(("swaps", "result"), [(True, ("claimed", None)), (False, ("confirmed", "CT"))])
def test_a_half_that_was_restarted_at_nil_does_not_name_the_winner(tmp_path, swaps, result):
    lines = (CASES / "cs16-swapteams.log").read_text().splitlines(keepends=True)
    first_half, swap = "".join(lines[:16]), "".join(lines[16:18])
    winner, loser = ("Nettle<3><STEAM_0:1:702>", "Marlin<2><STEAM_0:1:701>")[:: 1 if swaps else -1]
    second_half = [
        *['World triggered "Restart_Round_(1_second)"', 'World triggered "Round_Start"'] * 3,
        f'"{winner}<CT>" killed "{loser}<TERRORIST>" with "ak47"',
        'Team "CT" triggered "CTs_Win" (CT "1") (T "0")',
        'Team "CT" scored "1" with "1" players',
        'Team "TERRORIST" scored "0" with "1" players',
    ]
    path = tmp_path / "war.log"
    path.write_text(
        first_half + swap * swaps + "".join(f"L 04/11/2026 - 19:03:00: {each}\n" for each in second_half)
    )
    _, match = audit_of(path)["matches"]
    assert (match["verdict"], match["winner"]) == result
    assert [each["code"] for each in match["findings"]] == ["second_half"] * swaps
