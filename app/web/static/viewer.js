// The list of sessions, or one session's replay.

import { get, sessionPath } from "./api.js";
import { byId, clock, html, note, replayLink } from "./dom.js";
import { follow } from "./live.js";
import { Replay } from "./replay.js";
import { Room } from "./room.js";

const HEADINGS = ["Session", "Played", "Verdict", "Events", "Length", "Report", "Head"];
// Each outline costs the server a replay.
const PAGE = 50;

function rowOf({ session, version, at_ms, head }) {
  const link = (href, text) => html("a", { href }, text);
  const [name, report] = [link(replayLink(session), session), link(sessionPath(session, "audit.html"), "audit")];
  return html("tr", {}, [name, "", "", version, clock(at_ms), report, html("code", {}, head.slice(0, 16))].map((cell, index) => html("td", { class: index ? null : "name" }, cell)));
}

// By session and head, so that a row is made and outlined once for each state of its session.
const rows = new Map();
const outlined = new WeakSet();

function keptRow(session) {
  const key = `${session.head} ${session.session}`;
  if (!rows.has(key)) rows.set(key, rowOf(session));
  return rows.get(key);
}

async function addOutlines(listed) {
  for (const each of listed) {
    const row = keptRow(each);
    if (!row.isConnected || outlined.has(row)) continue;
    outlined.add(row);
    const { played, verdicts } = await get(sessionPath(each.session, "outline")).catch(() => ({ played: "cannot be read", verdicts: {} }));
    const counts = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
    [played, counts.join(", ")].forEach((text, index) => row.cells[index + 1].append(html("span", {}, text)));
  }
}

function listSessions() {
  const filter = html("input", { type: "search", placeholder: "Find a session", "aria-label": "Find a session", hidden: "" });
  const list = html("div");
  const [leftOut, more] = [html("span"), html("button", {}, "Show more")];
  const rest = html("p", { class: "rest", hidden: "" }, leftOut, more);
  let sessions = [];
  let most = PAGE;

  function draw() {
    const found = sessions.filter(({ session }) => session.toLowerCase().includes(filter.value.toLowerCase()));
    const room = new Room({ most });
    const listed = room.take(found, "sessions");
    const table = html("table", {}, html("thead", {}, html("tr", {}, HEADINGS.map((heading, index) => html("th", { scope: "col", class: index ? null : "name" }, heading)))), html("tbody", {}, listed.map(keptRow)));
    const nothing = sessions.length ? "No session has that in its name." : "No sessions. `matchlog import FILE` adds one.";
    list.replaceChildren(listed.length ? html("div", { class: "scroll" }, table) : note(nothing));
    leftOut.textContent = room.leftOut;
    rest.hidden = !room.leftOut;
    filter.hidden = sessions.length <= 10;
    addOutlines(listed);
  }

  filter.oninput = draw;
  more.onclick = () => {
    most += PAGE;
    draw();
  };
  byId("panels").append(html("section", { "data-view": "sessions" }, filter, list, rest));
  follow(null, async () => {
    sessions = (await get("api/sessions")).reverse();
    const focused = list.contains(document.activeElement) && document.activeElement;
    draw();
    if (focused) focused.focus();
  }, { pauseMs: 5000 });
}

const session = new URLSearchParams(location.search).get("session");
if (session == null) listSessions();
else new Replay(session);
