import csv
import json

import pytest

from support import FIXTURES, RECORDED, command

CFG = FIXTURES / "director.cfg"
IN_CFG = {"starting_value": 75, "meleekill_bonus": 2.5, "restart_penalty": 20, "health_normal_penalty": 0.25}


@pytest.fixture
def swarm(cli):
    sent = [
        command("join", player="76561197960265729", name="=Alder[bold]\x1b"),
        command("join", player="b", name="Birch"),
        command("start_level", player="76561197960265729", attempt=2, health=100),
        command("start_level", player="b", attempt=1, health=100),
        command("report_health", player="b", health=55, at_ms=10_000),
        command("end_level", player="b", at_ms=30_000),
        command("tick", at_ms=50_000),
    ]
    cli("send", "swarm", input="\n".join(map(json.dumps, sent)))
    return lambda verb, *arguments, **options: cli("performance", verb, "swarm", *arguments, **options)


def test_the_breakdown_gives_each_modifier_and_its_reason(swarm):
    lines = [
        " ".join(line.split()) for line in swarm("breakdown", "birch", "--at", "0:10").stdout.splitlines()
    ]
    assert lines[0] == "Birch: rating 1 (low), attempt 1, 0:10"
    assert "Health -27.00 45 of 100 lost: 0.4 each, or 0.6 each from 40 lost" in lines
    assert "Accuracy - no input" in lines
    assert lines[-1] == "Total 52.00 rating 2 from 60, 3 from 80"
    assert len(lines) == 16


def test_the_overview_keeps_names_as_text(cli, swarm):
    printed = cli("show", "swarm", "performance").stdout
    assert "=Alder[bold]\\x1b" in printed
    assert "health -27.00, play time +16.00" in printed
    assert list(cli.json("show", "swarm", "performance", "--set", "player=76561197960265729")) == [
        "76561197960265729"
    ]


def test_the_series_follows_a_fade_and_stops_with_a_level(swarm):
    report = json.loads(swarm("series", "--every", 20, "--json").stdout)
    assert [
        [(each["at_ms"], each["total"]) for each in line["points"]] for line in report["players"].values()
    ] == [
        [(0, 44), (20_000, 58), (40_000, 72), (50_000, 79)],
        [(0, 79), (20_000, 52), (40_000, 68)],
    ]


def test_the_series_as_csv_holds_no_formula(swarm):
    first, *_ = csv.DictReader(swarm("series", "--csv", "--from", "0:25").stdout.splitlines())
    assert (first["at_ms"], first["name"], first["restart"]) == ("25000", "'=Alder[bold]\\x1b", "-17.5")


def test_the_series_as_sparklines(swarm):
    printed = swarm("series", "[U:1:1]", "--every", 7, "--to", "0:49").stdout
    assert printed.count("▁▂▃▄▅▆▇█") == 2
    assert "Restart" in printed
    assert "Health" not in printed


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("breakdown", "Larch"), 1, "Nobody in session"),
        (("breakdown", "--at", "0:01", "--version", 1), 2, "not both"),
        (("series", "--every", 0.001), 1, "at most 20,000 moments"),
        (("series", "--every", "nan"), 2, "--every"),
        (("series", "--from", "0:20", "--to", "0:10"), 2, "before --from"),
        (("series", "--match", 3), 1, "no match 3"),
        (("series", "--csv", "--json"), 2, "not both"),
    ],
)
def test_bad_requests(swarm, arguments, status, cause):
    assert cause in swarm(*arguments, status=status).stderr


def test_an_imported_match_needs_no_configuring(cli):
    cli("import", RECORDED / "openarena-tdm.log", "--session", "tdm")
    assert "No input: accuracy, play time" in cli("show", "tdm", "performance").stdout
    assert "Nobody has a score" in cli("performance", "series", "tdm", "--to", "0:00").stdout
    report = cli.json("whatif", "tdm", "--system", "performance", "--set", "enemy_killed_bonus=9")
    window = cli.json("performance", "series", "tdm", "--match", 1)
    assert window["to_ms"] == next(iter(window["players"].values()))["points"][-1]["at_ms"] > 0
    before, after = (report[side]["figures"] for side in ("baseline", "whatif"))
    assert 0 < before["time_at_rating_3_ms"] < after["time_at_rating_3_ms"]
    assert sum(before.values()) == sum(after.values())


@pytest.fixture
def tried(cli, swarm, tmp_path):
    def run(data, name="my.cfg", status=0):
        (tmp_path / name).write_bytes(data)
        result = cli(
            "whatif", "swarm", "--system", "performance", "--settings", name, "--json", status=status
        )
        return result.stderr if status else json.loads(result.stdout)["settings"]

    return run


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: f'// r\xe9gl\xe9\nhostname "caf\xe9\nasw_restart_penalty 1\n{text}'.encode("cp1252"),
        lambda text: f"starting_value 1\n{text}\nsm_cvar restart_penalty = 20.000f//same".encode(),
    ],
)
def test_a_cfg_file_as_people_save_it(tried, saved):
    assert tried(saved(CFG.read_text())) == IN_CFG


def test_a_cfg_file_runs_others(tried, tmp_path):
    (tmp_path / "mod.cfg").write_bytes(CFG.read_bytes())
    assert tried(b"starting_value 1\nexec mod\nexec missing.cfg\ndebug 1") == IN_CFG | {"debug": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "\nmod_player_performance_bonus 1",
            "my.cfg, line 2: There is no setting 'mod_player_performance_bonus'",
        ),
        ("mod_player_perfomance_debug 1", "no setting 'mod_player_perfomance_debug'"),
        (
            "meleekill_bonus 2,5",
            'meleekill_bonus must be a number from -1,000,000,000 up to 1,000,000,000, not "2,5"',
        ),
        ("meleekill_bonus 2 5", 'not "2 5"'),
        ("meleekill_bonus", 'not ""'),
        ("meleekill_bonus nan", 'not "nan"'),
        ("playtime_par_bonus 0", "line 1: The setting playtime_par_bonus must be"),
        ("debug x\nforce_value 4", "my.cfg, line 2: The setting force_value must be"),
        ("sv_cheats 1", "sets none of the"),
        ("exec my.cfg", "past the limit of 100 files"),
        pytest.param("/" * (2**20 + 1), "1,048,576 bytes", id="huge"),
    ],
)
def test_a_bad_cfg_file_names_the_cause(tried, text, cause):
    assert cause in tried(text.encode(), status=1)


def test_set_overrides_a_file_under_either_spelling(cli, tmp_path):
    (tmp_path / "my.toml").write_text(
        "[performance]\nmod_player_performance_starting_value = 70\ndebug = true"
    )
    for file in ("my.toml", CFG):
        pairs = ("--set", "starting_value=.5", "--set", "mod_player_performance_meleekill_bonus=1")
        [event] = cli.json("configure", "s", "performance", "--settings", file, *pairs)["events"]
        assert [event["settings"][name] for name in ("starting_value", "meleekill_bonus", "debug")] == [
            0.5,
            1,
            1,
        ]
    assert "go in TOML" in cli("configure", "s", "rotation", "--settings", CFG, status=1).stderr
