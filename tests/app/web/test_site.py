"""The site, as `serve` gives it and as `site` writes it."""

import re
from html import unescape
from pathlib import Path
from urllib.parse import urldefrag

import pytest
from playwright.sync_api import expect

from matchlog.site import addresses, contents
from seasons import entrants_file, match_log
from serving import rows_of, serving
from support import AWKWARD_NAMES, LOGS, awkward_match, command, imported

HOSTILE_TEAM = "<img src=x>'\"" + "W" * 40


@pytest.fixture
def league(cli, log):
    """A final of which one map is played, and a friendly match of other teams."""
    Path("teams.csv").write_text(entrants_file(["Otters", "Badgers"]))
    Path("final.log").write_text(match_log("Otters", "Badgers", "RBR", "2026-03-01 19:00"))
    cli("tournament", "create", "spring", "--file", "teams.csv", "--set", "best_of=3", "--start")
    cli("tournament", "import", "spring", "final.log")
    imported(log, match_log("Wrens", "Voles", "BB", "2026-03-02 19:00").encode(), session="friendly")


def files_in(folder):
    return {file: file.read_text(encoding="utf-8") for file in Path(folder).rglob("*") if file.is_file()}


def check_links(folder):
    files = {file.resolve(): text for file, text in files_in(folder).items()}
    for file, text in files.items():
        for link in re.findall(r' (?:href|src|action|data-evidence)="([^"]*)"', text):
            path, fragment = urldefrag(unescape(link))
            target = (file.parent / path).resolve() if path else file
            assert target in files, (file, link)
            assert not fragment or f'id="{fragment}"' in files[target], (file, link)


def test_writing_again_changes_only_what_changed_and_keeps_other_files(league, cli, log, monkeypatch):
    monkeypatch.setattr(contents, "MATCHES_ON_A_PAGE", 1)
    cli("site", "out")
    check_links("out")
    assert Path("out/older/1.html").exists()
    final, wren = (Path("out", path) for path in (addresses.match("final", 1), addresses.player("[U:1:501]")))
    Path("out/players/mine.html").write_bytes(final.read_bytes())
    written_at = final.stat().st_mtime_ns
    assert cli.json("site", "out")["written"] == 0

    log.erase("[U:1:501]")
    assert cli.json("site", "out")["removed"] == 1
    assert not wren.exists() and not any("wren1" in text for text in files_in("out").values())
    assert Path("out/players/mine.html").exists() and final.stat().st_mtime_ns == written_at
    check_links("out")

    final.write_bytes(final.read_bytes()[:500])
    assert cli.json("site", "out")["written"] == 1
    assert "no log" in cli("site", "out", "--db", "mistyped.db", status=1).stderr and final.exists()
    Path("out/index.html").write_text("My own")
    assert "was not written by matchlog" in cli("site", "out", status=1).stderr
    assert Path("out/index.html").read_text() == "My own"


def test_one_competition_is_published_alone_and_no_chat_ever(league, cli, log):
    session = log.session("sent")
    for each in (
        command("join", player="ann"),
        command("start_match"),
        command("chat", player="ann", text="psst"),
    ):
        session.send(each)
    cli("site", "out")
    everything = "".join(files_in("out").values())
    assert "wren1" in everything and ">ann<" in everything and "psst" not in everything
    cli("site", "out", "--competition", "spring")
    check_links("out")
    everything = "".join(files_in("out").values())
    assert "otter1" in everything and not re.search("wren1|friendly|>ann<", everything)
    assert "spring" in cli("site", "out", "--competition", "sprung", status=1).stderr


def test_the_server_has_the_same_pages_and_follows_the_log(league, cli, db):
    cli("site", "out")
    match = f"/{addresses.match('final', 1)}"
    with serving(db) as api:
        for file in Path("out").rglob("*.*"):
            assert (
                file.name.startswith(".") or api.ask(f"/{file.relative_to('out').as_posix()}").status == 200
            )
        assert api.ask("/match?session=final&number=1").headers["location"] == match[1:]
        assert b"Ruling: void" not in api.ask(match).body
        cli("rule", "final", 1, "--void", "--by", "Referee", "--reason", "Test")
        assert b"Ruling: void" in api.ask(match).body
        assert api.ask("/?session=final").body == api.ask("/replay").body != api.ask("/").body
        missing = api.ask("/matches/gone.html")
        assert missing.status == 404 and b'href="../index.html"' in missing.body
        assert api.ask(match, {"Host": "elsewhere.invalid"}).status == 403
        assert api.ask(match, {"Authorization": "Bearer wrong"}).status == 401


def test_a_search_finds_the_same_when_served_and_when_published(league, page, cli):
    cli("site", "out")
    searches = {"BADGERS orchard": 1, "STEAM_0:1:250 tf2": 1, "dust2": 0}
    page.goto(Path("out/index.html").resolve().as_uri())
    page.get_by_role("searchbox").fill("orchard")
    page.keyboard.press("Enter")
    expect(page.locator(".matches li:visible")).to_have_count(2)
    for typed, count in searches.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(".matches li:visible")).to_have_count(count)
        assert page.request.get("/search.html", params={"q": typed}).text().count('href="matches/') == count
    expect(page.locator("#nothing")).to_be_visible()


def test_a_match_agrees_with_the_json_and_each_mark_opens_what_it_names(page, log, cli):
    text = (LOGS / "cs2-restored-round.log").read_bytes()
    spread_out = re.sub(rb"\[-?\d+ -?\d+ -?\d+\]", lambda at: b"[%d %d 0]" % divmod(at.start(), 97), text)
    session = imported(log, spread_out, session="s")
    [match] = cli.json("audit", "s")["matches"]
    page.goto("/match?session=s&number=1")
    shown = {row[1]: row[2:4] for row in rows_of(page, "#scoreboard")}
    assert shown == {each["name"]: [str(each["kills"]), str(each["deaths"])] for each in match["players"]}

    best = match["players"][0]
    page.locator("#scoreboard tr", has_text=best["name"]).locator("[data-figure]").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    deaths = list(session.events(figure="deaths", player=best["account"]))
    assert deaths
    expect(page.locator("dialog .line")).to_have_text([f"line {each['line']}" for each in deaths])
    page.keyboard.press("Escape")

    kills = [each for each in session.events(figure="deaths") if each.get("victim_position")]
    marks = page.locator("#map .kill").evaluate_all("marks => marks.map(mark => mark.getAttribute('href'))")
    assert marks == [f"#event-{each['version']}" for each in kills]
    page.locator("#map .kill").last.dispatch_event("click")
    expect(page.locator(":target .line:visible")).to_have_text(f"line {kills[-1]['line']}")


def test_a_served_page_shows_a_new_match_by_itself(page, log, long):
    if not long:
        pytest.skip("waits for the page's next look at the log")
    page.goto("/")
    expect(page.locator("main")).to_contain_text("There are no matches yet")
    awkward_match(log.session("s"))
    expect(page.locator(".matches li")).to_have_count(1)


def test_hostile_names_stay_text_and_no_page_is_wider_than_a_phone(page, log, cli):
    awkward_match(log.session("../<i>" + "s" * 150))
    cli("tournament", "create", "<b>cup", HOSTILE_TEAM, "B", "C", "--start")
    cli("site", "out")
    check_links("out")
    page.set_viewport_size({"width": 360, "height": 700})
    text = ""
    one_of_each = {file.parent: file for file in sorted(Path("out").glob("*/*.html"))}
    for file in (*Path("out").glob("*.html"), *one_of_each.values()):
        page.goto(file.resolve().as_uri())
        page.evaluate(
            "document.querySelectorAll('details, .all-columns input').forEach(e => e.open = e.checked = true)"
        )
        assert page.evaluate("[document.documentElement.scrollWidth, document.images.length]") == [360, 0], (
            file
        )
        text += page.locator("main").text_content()
    assert all(name in text for name in (*AWKWARD_NAMES[:5], HOSTILE_TEAM, "<b>yard</b>", "<b>cup"))
