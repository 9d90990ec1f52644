"""The viewer, the overlay and the report, in real headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from serving import rows_of
from support import AWKWARD_NAMES, RECORDED, awkward_match, command, imported


def at_event(page, version):
    expect(page.locator("#position")).to_contain_text(f"event {version} of")


def test_scrubbing_shows_what_show_prints(page, log, cli):
    imported(log, RECORDED / "openarena-tdm.log", session="tdm")
    page.goto("/replay")
    expect(page.locator("[data-view=sessions]")).to_contain_text("1 confirmed")
    page.get_by_role("link", name="tdm").click()
    at_event(page, 84)
    expect(page.locator("[data-view=scoreboard]")).to_contain_text("Verdict: confirmed")
    for version in (60, 25, 70):
        page.locator("#scrubber").fill(str(version))
        at_event(page, version)
        shown = cli.json("show", "tdm", "scoreboard", "--version", version)
        figures = [[str(row[name]) for name in ("score", "kills", "deaths")] for row in shown["players"]]
        assert [row[1:] for row in rows_of(page, "[data-view=scoreboard]")] == figures
        assert page.locator(".result b").all_inner_texts() == list(map(str, shown["score"].values()))
    expect(page).to_have_url(re.compile("version=70"))
    page.reload()
    at_event(page, 70)


def test_the_keyboard_steps_jumps_and_plays(page, log):
    session = imported(log, RECORDED / "openarena-tdm.log", session="tdm")
    page.goto("/?session=tdm&version=30")
    expect(page.locator("#marks .end")).to_have_count(1)
    end = session.audit()["matches"][0]["end"]["version"]
    for key, version in (("ArrowRight", 31), ("ArrowLeft", 30), ("]", end), ("Home", 1)):
        page.keyboard.press(key)
        at_event(page, version)
    page.locator("#speed").select_option("64")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator("#live")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("path", ["/?session=s", "/overlay?session=s&view=feed"])
def test_a_live_event_arrives(page, log, path):
    session = log.session("s")
    session.send_batch([command("join", player="ann"), command("join", player="bob")])
    page.goto(path)
    expect(page.locator("[data-view=feed]")).to_contain_text("bob joined")
    session.send(command("kill", killer="ann", victim="bob", weapon="rail"))
    expect(page.locator("[data-view=feed]")).to_contain_text("ann killed bob with rail")
    is_clear = page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"
    assert is_clear == ("overlay" in path)


def test_every_system_has_a_panel_that_fits_a_phone(page, cli):
    cli("simulate", "--seed", 1, "--events", 3000, "--session", "evening")
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/?session=evening")
    for view in ("scoreboard", "teams", "rotation", "leaderboard", "strays", "competition", "race"):
        expect(page.locator(f"[data-view={view}] tbody tr").first).to_be_visible()
    for view in ("performance", "flight", "race"):
        expect(page.locator(f"[data-view={view}] svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert not re.search(r"undefined|NaN|\[object|\bnull\b", page.content())


def test_a_move_that_waits_for_a_death_is_coloured_as_open(page, log):
    joins = [command("join", player=player, team="1") for player in "ab"]
    waiting = command("configure", system="balancer", settings={"wait_death": True})
    log.session("s").send_batch([waiting, *joins, command("tick", at_ms=31_000)])
    page.goto("/?session=s")
    expect(page.locator("[data-view=teams] .tag.gold")).to_have_text("waiting")


def test_names_stay_text_in_the_viewer(page, log):
    awkward_match(log.session("s"))
    page.goto("/?session=s")
    for name in AWKWARD_NAMES:
        expect(page.locator("[data-view=scoreboard]")).to_contain_text(name.replace("\x1b", "\ufffd"))
    assert page.locator("main script, main img").count() == 0


def test_the_report_stands_alone_and_sorts(page, log, cli, tmp_path):
    awkward_match(log.session("s"))
    cli("audit", "s", "--html", "report.html")
    for address in ((tmp_path / "report.html").as_uri(), "/api/sessions/s/audit.html"):
        page.goto(address)
        page.get_by_role("button", name="Kills").click()
        rows = rows_of(page, ".sortable")
        assert [row[1] for row in rows] == [name.replace("\x1b", "\\x1b") for name in reversed(AWKWARD_NAMES)]
        assert page.locator("main script, main img").count() == 0
        expect(page.locator("footer")).to_contain_text(log.session("s").head)


def test_a_swiss_table_has_its_byes_and_tie_breaks(page, cli):
    cli("tournament", "create", "cup", "Otters", "Badgers", "Wrens", "--format", "swiss_round")
    cli("tournament", "simulate", "cup", "--yes", "--solver", "better_wins")
    page.goto("/?session=cup")
    headings = ["Place", "Entrant", "Won", "Lost", "Byes", "Points", "Opp. points"]
    expect(page.locator("[data-view=competition] th")).to_have_text(headings)
    expect(page.locator("[data-view=competition] .game")).to_have_count(4)
