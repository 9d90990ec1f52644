// The list of sessions, or one session's replay.

import { get, sessionPath, tell } from "./api.js";
import { byId, clock, html, note, table } from "./dom.js";
import { Replay } from "./replay.js";

async function listSessions() {
  const sessions = (await get("api/sessions")).reverse();
  const link = (href, text) => html("a", { href }, text);
  const columns = {
    Session: ({ session }) => link(`?${new URLSearchParams({ session })}`, session),
    Events: "version",
    Length: (row) => clock(row.at_ms),
    Report: ({ session }) => link(sessionPath(session, "audit.html"), "audit"),
    Head: (row) => html("code", {}, row.head.slice(0, 16)),
  };
  const filter = html("input", { type: "search", placeholder: "Find a session", "aria-label": "Find a session" });
  const list = html("div");
  filter.oninput = () => {
    const found = sessions.filter(({ session }) => session.toLowerCase().includes(filter.value.toLowerCase()));
    const rest = found.length > 500 ? note(`And ${found.length - 500} older ones.`) : "";
    list.replaceChildren(table(columns, found.slice(0, 500)) ?? note("No sessions. `matchlog import FILE` adds one."), rest);
  };
  filter.oninput();
  byId("panels").append(html("section", { "data-view": "sessions" }, sessions.length > 10 && filter, list));
}

const query = new URLSearchParams(location.search);
(query.has("session") ? new Replay(query.get("session")).open(query) : listSessions()).catch(tell);
