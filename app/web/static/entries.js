// The feed, and the list of matches, rounds and findings. Each entry is a link to its moment.

import { clock, html, note, replayLink } from "./dom.js";

// A match and a round have addresses of their own, which last when the session is imported again.
export function momentOf({ kind, match, round, opens }) {
  if (kind === "match") return { match };
  return kind === "round" ? { match, round } : { version: opens.version };
}

function entry(href, kind, atMs, ...text) {
  return html("li", { class: kind }, html("a", { href, "data-moment": "" }, html("time", {}, clock(atMs)), html("span", {}, text)));
}

const link = (href, text) => html("p", { class: "rest" }, html("a", { href, "data-moment": "" }, text));

export function feed({ session, items }, panel, room) {
  if (!items.length) return note("Nothing has happened yet.");
  const entries = [...items].reverse().slice(0, room.most).map(({ version, type, at_ms, text, counts }) =>
    entry(replayLink(session, { version }), counts ? type : `${type} uncounted`, at_ms, text, !counts && [" ", html("span", { class: "tag grey" }, "not counted")]));
  const earlier = items[0].version - 1;
  return [html("ol", { class: "entries" }, entries), !room.isOverlay && earlier > 0 && link(replayLink(session, { version: earlier }), "Earlier events")];
}

export function marks({ session, marks: all, matches }) {
  const numbers = all.map((mark) => mark.match);
  const [first, last] = [Math.min(...numbers), Math.max(...numbers)];
  return [
    first > 1 && link(replayLink(session, { match: first - 1 }), `Earlier matches (${first - 1})`),
    html("ol", { class: "entries" }, all.map((mark) => entry(replayLink(session, momentOf(mark)), mark.kind, mark.opens.at_ms, mark.text))),
    last < matches && link(replayLink(session, { match: last + 1 }), `Later matches (${matches - last})`),
  ];
}
