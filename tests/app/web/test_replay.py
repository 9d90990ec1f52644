"""Moving about in the replay, and overlays on air, in real headless Chromium."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from serving import serving
from support import LOGS, RECORDED, command, configure, imported, joins

FRAMES = [(400, 600), (800, 600), (1920, 1080)]
OUTSIDE_THE_FRAME = """[...document.querySelectorAll("main *")].filter((node) => {
  const box = node.getBoundingClientRect();
  return box.right > innerWidth + 1 || box.bottom > innerHeight + 1;
}).length"""


def at_event(page, version):
    expect(page.locator("#position")).to_contain_text(f"event {version} of")


def test_marks_and_pickers_open_what_they_name_and_back_returns(page, log):
    imported(log, RECORDED / "openarena-duel.log", session="duel")
    page.goto("/replay?session=duel")
    expect(page.locator("#live")).to_have_text("End")
    page.locator("[data-view=marks]").get_by_text("Match 2,").click()
    for part in ("#where", "[data-view=scoreboard]"):
        expect(page.locator(part)).to_contain_text("Match 2")
    page.locator("#marks .match").first.click()
    expect(page.locator("#where")).to_contain_text("Match 1")
    page.locator("#match").select_option("3")
    expect(page.locator("[data-view=scoreboard]")).to_contain_text("Match 3")
    for number in (1, 2):
        page.go_back()
        expect(page.locator("#where")).to_contain_text(f"Match {number}")
        expect(page.locator("#match")).to_have_value(str(number))


def test_the_keys_work_after_a_click(page, log):
    session = imported(log, LOGS / "cs2-restored-round.log", session="s")
    page.goto("/replay?session=s&match=1")
    page.locator("#round").select_option("1")
    expect(page.locator("#where")).to_contain_text("Round 1")
    start = int(page.locator("#scrubber").input_value())
    kills = [event["version"] for event in session.events(types="player_killed", after=start)]
    page.locator("#next-kill").click()
    for key in "kk":
        page.keyboard.press(key)
    at_event(page, kills[2])
    page.locator("#speed").focus()
    page.keyboard.press("ArrowRight")
    at_event(page, kills[2] + 1)
    page.locator("#forward").click()
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("Pause")
    page.go_back()
    at_event(page, start)


def test_a_long_league_shows_the_present_round_and_offers_the_rest(page, cli):
    cli("tournament", "create", "cup", *(f"Team {n}" for n in range(24)), "--format", "round_robin")
    cli("tournament", "start", "cup")
    page.goto("/replay?session=cup")
    expect(page.locator(".game.open")).to_have_count(12)
    expect(page.locator("[data-view=competition] .rest")).to_contain_text("148 more games")
    page.locator("#more-competition").click()
    expect(page.locator(".game")).to_have_count(276)


def test_any_player_can_be_charted_and_keeps_a_colour(page, log):
    def colours():
        return dict(
            page.locator(".series").evaluate_all("all => all.map(n => [n.textContent, n.style.cssText])")
        )

    names = [f"p{n}" for n in range(10)]
    session = log.session("s")
    session.send_batch(
        [configure("performance"), *joins(names), *(command("start_level", player=name) for name in names)]
    )
    page.goto("/replay?session=s")
    expect(page.locator(".series")).to_have_count(8)
    before = colours()
    page.locator(".legend").get_by_role("button", name="p9").click()
    page.locator(".legend").get_by_role("button", name="p0").click()
    after = colours()
    assert (set(after) - set(before), set(before) - set(after)) == ({"p9"}, {"p0"})
    assert len(set((before | after).values())) == 9
    assert all(after[name] == before[name] for name in names[1:8])


def test_overlays_fit_their_frames_with_the_games_being_played_and_the_final(page, cli, log):
    cli("tournament", "create", "cup", *(f"Team {n}" for n in range(16)), "--format", "double_elimination")
    cli("tournament", "start", "cup")
    players = [command("join", player=f"{'long name ' * 4}{n}", team=str(1 + n % 2)) for n in range(40)]
    log.session("cup").send_batch([configure("balancer"), *players])
    for view in ("scoreboard", "teams", "feed", "competition"):
        page.goto(f"/overlay?session=cup&view={view}")
        expect(page.locator("section")).to_be_visible()
        for width, height in FRAMES:
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("new Promise(requestAnimationFrame)")
            assert page.evaluate(OUTSIDE_THE_FRAME) == 0, (view, width)
            if view == "competition":
                expect(page.locator(".game.open")).to_have_count(8)
                expect(page.get_by_text("Grand final")).to_be_visible()


def test_twelve_overlays_and_a_replay_wait_and_outlive_the_server(browser, db, log):
    def all_show(joiner):
        for name in "abc":
            log.session(name).send(command("join", player=f"{joiner}-{name}"))
        for page, name in [*overlays, (replay, "a")]:
            expect(page.locator("[data-view=feed]")).to_contain_text(f"{joiner}-{name} joined")

    with browser.new_context() as context:
        with serving(db) as api:
            overlays = [(context.new_page(), name) for name in "abc" * 4]
            for page, name in overlays:
                page.goto(f"{api.url}/overlay?session={name}&view=feed")
            replay = context.new_page()
            replay.goto(f"{api.url}/replay?session=a&version=999")
            expect(replay.locator("#problem")).to_contain_text("no session “a” yet")
            assert [page.inner_text("body") for page, _ in overlays] == [""] * 12
            log.session("a").send(command("join", player="first"))
            replay.get_by_role("link", name="Go to the end").click()
            at_event(replay, 2)
            all_show("ann")
            expect(replay.locator("#live")).to_have_text("Live")
        expect(replay.locator("#problem")).to_contain_text("cannot be reached")
        on_air = overlays[0][0]
        expect(on_air.locator("html")).to_have_class(re.compile("lost"))
        assert "ann-a" in on_air.inner_text("body")
        assert "server" not in on_air.inner_text("body")
        with serving(db, port=urlsplit(api.url).port):
            all_show("bob")
            expect(replay.locator("#problem")).to_be_hidden()
