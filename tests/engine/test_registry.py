import pytest

import matchlog
from support import command


class Untagged(matchlog.Event, frozen=True):
    pass


class WithSet(matchlog.Event, frozen=True, tag="test.with_set"):
    groups: list[set[int]] | None


class Nested(matchlog.Event, frozen=True, tag="test.nested"):
    sides: tuple[tuple[matchlog.Player, ...], ...]
    points: dict[matchlog.Player, int]
    size: int


class Twin(matchlog.Event, frozen=True, tag="test.nested"):
    pass


class Nest(matchlog.Command, frozen=True, tag="test.nest"):
    def decide(self, context):
        return [Nested(((1,), (2,)), {2: 1}, 1)]


@pytest.mark.parametrize(
    ("events", "cause"), [([Untagged], "vendor.name"), ([WithSet], "holds a set"), ([Nested, Twin], "Two of")]
)
def test_a_mod_that_would_store_badly_is_refused(events, cause):
    with pytest.raises(matchlog.MatchlogError, match=cause):
        matchlog.open_log(None, systems=[matchlog.System("test", events)])


def test_players_are_shown_as_accounts_wherever_they_stand_in_an_event():
    with matchlog.open_log(None, systems=[matchlog.System("test", [Nested], [Nest])]) as log:
        session = log.session("s")
        *_, reply = session.send_batch([command("join", player="a"), command("join", player="b"), Nest()])
        [event] = reply.events
        assert (event["sides"], event["points"], event["size"]) == ([["a"], ["b"]], {"b": 1}, 1)
        assert [event["type"] for event in session.events(player="a")] == ["player_joined", "test.nested"]


@pytest.mark.parametrize(
    ("sent", "code", "cause"),
    [
        ("{", "malformed_command", "not JSON"),
        ("[]", "malformed_command", "expected `object`"),
        ("{}", "malformed_command", "`type`"),
        ('{"type": "jion"}', "unknown_command", "did you mean 'join'"),
        ('{"type": "join"}', "malformed_command", "`player`"),
        ('{"type": "join", "player": 7}', "malformed_command", "in field `player`"),
        ('{"type": "join", "player": "a", "taem": "x"}', "malformed_command", "`taem`"),
        ('{"type": "join", "player": "\\ud800"}', "malformed_command", "not JSON"),
        ('{"type": "tick", "at_ms": -1}', "malformed_command", "`at_ms`"),
        ('{"type": "tick", "at_ms": NaN}', "malformed_command", "'at_ms' is nan"),
        ('{"type": "tick", "at_ms": 1e99}', "malformed_command", "`at_ms`"),
        (b'{"type": "join", "player": "\xff"}', "malformed_command", "UTF-8"),
        pytest.param('{"x": ' + "[" * 1_000_000, "malformed_command", "nested", id="deep"),
        pytest.param(" " * 2**21, "command_too_large", "at most", id="large"),
        ('{"type": "show", "view": "rooster"}', "unknown_view", "did you mean 'roster'"),
    ],
)
def test_a_bad_command_gets_a_code_and_its_cause(log, sent, code, cause):
    [refusal] = log.session("s").send_batch([sent])
    assert refusal.code == code
    assert cause in refusal.message


def test_a_command_nested_past_100_levels_is_malformed(log):
    configure = '{"type": "configure", "system": "rotation", "settings": {"bots": %s}}'
    sent = [configure % ("[" * lists + "]" * lists) for lists in range(1, 1100)]
    codes = [refusal.code for each in sent for refusal in log.session("s").send_batch([each])]
    assert codes == ["bad_setting"] * 98 + ["malformed_command"] * 1001


def test_a_setting_typed_as_text_is_refused_at_any_depth(log):
    typed = [{"balance_threshold": "[" * lists + "]" * lists} for lists in range(1, 1100)]
    sent = [command("configure", system="balancer", settings=settings) for settings in typed]
    assert [refusal.code for refusal in log.session("s").send_batch(sent)] == ["bad_setting"] * 1099


@pytest.mark.parametrize(
    "sent",
    [
        {"type": "settle_fight", "winner": 0, "step": float("nan")},
        '{"type": "settle_fight", "winner": 0, "step": NaN}',
        '{"type": "settle_fight", "winner": 0, "step": -Infinity}',
    ],
)
def test_a_number_that_is_not_finite_is_refused_by_name(log, sent):
    with pytest.raises(matchlog.Refusal, match=r"'step' is (nan|-inf), not a finite number"):
        log.session("s").send(sent)
