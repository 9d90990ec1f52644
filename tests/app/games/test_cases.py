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
