"""What a first mod gets wrong must be named, and cost no more than it has to."""

import json

import pytest

import matchlog
from matchlog.cli import options
from matchlog.display import failures
from matchlog.testing import Scenario
from serving import serving
from support import command


class Given(matchlog.Event, frozen=True, tag="acme.given"):
    note: matchlog.Personal | None = None


class Give(matchlog.Command, frozen=True, tag="acme.give"):
    mistake: str = ""

    def decide(self, context):
        return Given({"": None, "text": "plain"}[self.mistake])


class Medals(matchlog.Projection):
    name = "acme.medals"

    def view(self):
        return 1 / 0


MOD = matchlog.System("acme", [Given], [Give], [Medals])


@pytest.fixture
def installed(cli, monkeypatch):
    monkeypatch.delenv("MATCHLOG_DEBUG")
    monkeypatch.setattr(options, "installed_systems", lambda: [MOD])
    monkeypatch.setattr(failures, "installed_packages", lambda: {__name__.partition(".")[0]})


def test_a_bug_costs_only_its_own_command_and_is_placed(installed, cli):
    sent = [
        command("join", player="ann"),
        *(command("acme.give", mistake=each) for each in ("bug", "text", "")),
    ]
    replies = list(
        map(
            json.loads,
            cli("send", "s", input="\n".join(map(json.dumps, sent)) + "\n", status=1).stdout.splitlines(),
        )
    )
    assert [reply.get("code") for reply in replies] == [None, "mod_failed", "invalid_event", None]
    assert "Give.decide (test_mod_mistakes.py, line" in replies[1]["message"]
    assert "context.personal" in replies[2]["message"]
    assert "Medals.view" in cli("show", "s", "acme.medals", status=1).stderr


def test_a_failing_view_leaves_the_other_panels(installed, log, db):
    log.session("s").send(command("join", player="ann"))
    with serving(db, mods=[MOD]) as api:
        views = api.get("/api/sessions/s/moment")["views"]
    assert (views["acme.medals"]["code"], len(views["roster"]["players"])) == ("mod_failed", 1)


def test_slips_in_declaring_are_named():
    with pytest.raises(TypeError, match="classes of events"):
        matchlog.handles(lambda self, event: None)
    with pytest.raises(TypeError, match="projections must be a list"):
        matchlog.System("acme", projections=Medals)
    Scenario([MOD]).when(Give()).then(Given)
