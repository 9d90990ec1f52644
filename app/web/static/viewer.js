// The list of sessions, or one session's replay.

import { get, sessionPath, tell } from "./api.js";
import { byId, clock, html, note } from "./dom.js";
import { Replay } from "./replay.js";

const HEADINGS = ["Session", "Played", "Verdict", "Events", "Length", "Report", "Head"];
// Each outline costs the server a replay.
const [MOST_LISTED, MOST_OUTLINED] = [500, 50];

function rowOf({ session, version, at_ms, head }) {
  const link = (href, text) => html("a", { href }, text);
  const [name, report] = [link(`?${new URLSearchParams({ session })}`, session), link(sessionPath(session, "audit.html"), "audit")];
  return html("tr", {}, [name, "", "", version, clock(at_ms), report, html("code", {}, head.slice(0, 16))].map((cell) => html("td", {}, cell)));
}

const outlined = new Set();

async function addOutlines(found) {
  for (const { session, row } of found.slice(0, MOST_OUTLINED)) {
    if (!row.isConnected || outlined.has(session)) continue;
    outlined.add(session);
    const { played, verdicts } = await get(sessionPath(session, "outline")).catch(() => ({ played: "cannot be read", verdicts: {} }));
    const counts = Object.entries(verdicts).map(([verdict, count]) => `${count} ${verdict}`);
    [played, counts.join(", ")].forEach((text, index) => row.cells[index + 1].append(html("span", {}, text)));
  }
}

async function listSessions() {
  const sessions = (await get("api/sessions")).reverse();
  const filter = html("input", { type: "search", placeholder: "Find a session", "aria-label": "Find a session" });
  const list = html("div");
  filter.oninput = () => {
    const found = sessions.filter(({ session }) => session.toLowerCase().includes(filter.value.toLowerCase()));
    const rows = found.slice(0, MOST_LISTED).map((each) => (each.row ??= rowOf(each)));
    const table = html("table", {}, html("thead", {}, html("tr", {}, HEADINGS.map((heading) => html("th", { scope: "col" }, heading)))), html("tbody", {}, rows));
    const rest = found.length > MOST_LISTED ? note(`And ${found.length - MOST_LISTED} older ones.`) : "";
    list.replaceChildren(rows.length ? html("div", { class: "scroll" }, table) : note("No sessions. `matchlog import FILE` adds one."), rest);
    addOutlines(found);
  };
  byId("panels").append(html("section", { "data-view": "sessions" }, sessions.length > 10 && filter, list));
  filter.oninput();
}

const query = new URLSearchParams(location.search);
(query.has("session") ? new Replay(query.get("session")).open(query) : listSessions()).catch(tell);
