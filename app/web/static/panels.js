// One panel for each view. Every figure is the server's.

import { get, coalesced, sessionPath } from "./api.js";
import { drawBlocks } from "./blocks.js";
import { competition } from "./competition.js";
import { byId, clock, html, lookUp, note, setGame } from "./dom.js";
import { flight, race } from "./flight.js";
import { performance } from "./performance.js";

export const momentLink = (session, version) => `?${new URLSearchParams({ session, version })}`;

export function entries(session, items) {
  return html("ol", { class: "entries" }, items.map((item) =>
    html("li", { class: item.kind ?? item.type },
      html("a", { href: momentLink(session, item.version), "data-version": item.version }, html("time", {}, clock(item.at_ms)), html("span", {}, item.text)))));
}

const feed = ({ session, items }) => (items.length ? entries(session, items.toReversed()) : note("Nothing has happened yet."));

// Pictures that tables cannot give. Each gets the view, a way to redraw, and its described blocks as elements.
const PICTURES = {
  competition, performance, flight, race, feed,
  marks: ({ session, items }) => entries(session, items),
  teams: (view, redraw, blocks) => html("div", { class: "beside" }, blocks),
};
const OWN_TITLES = { feed: "Feed", marks: "Rounds and findings" };
const [FIRST, LAST] = [["scoreboard", "feed", "teams", "marks"], ["roster"]];
const asJson = (view) => html("pre", { class: "scroll" }, JSON.stringify(view, null, 2));

export class Panels {
  #session;
  #shown = new Map();
  #moment;
  #chart = null;
  #marks = [];
  #only;

  constructor(session, only = null) {
    this.#session = session;
    this.#only = only;
  }

  show(moment) {
    this.#moment = moment;
    setGame(moment.game);
    this.#draw();
    if (moment.views.performance) this.#fetchChart();
  }

  setMarks(marks) {
    this.#marks = marks;
    this.#draw();
  }

  #fetchChart = coalesced(async () => {
    this.#chart = await get(sessionPath(this.#session, "chart"), { version: this.#moment.version });
    this.#draw();
  }, 400);

  #draw() {
    const session = this.#session;
    const views = { ...this.#moment.views, feed: { session, items: this.#moment.feed } };
    if (this.#marks.length) views.marks = { session, items: this.#marks };
    if (views.performance) views.performance = { players: views.performance, chart: this.#chart };
    const known = [...new Set([...FIRST, ...Object.keys(views).filter((name) => !LAST.includes(name)), ...LAST])];
    const names = this.#only ? [this.#only] : known.filter((name) => Object.hasOwn(views, name));
    const sections = names.map((name) => this.#section(name, views[name]));
    const main = byId("panels");
    if (sections.length !== main.children.length || sections.some((section, index) => section !== main.children[index])) {
      main.replaceChildren(...sections);
    }
  }

  // A panel that has not changed is left alone, with its focus and its scroll position.
  #section(name, view) {
    const panel = lookUp(this.#moment.panels, name);
    const title = panel?.title ?? lookUp(OWN_TITLES, name) ?? name;
    const draw = lookUp(PICTURES, name) ?? ((view, redraw, blocks) => blocks ?? asJson(view));
    if (!this.#shown.has(name)) this.#shown.set(name, { node: html("section", { "data-view": name, "aria-label": title }, html("h2", {}, title), html("div")) });
    const shown = this.#shown.get(name);
    const json = JSON.stringify([view, panel]);
    if (json !== shown.json) {
      const scrolled = [...shown.node.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
      const focused = shown.node.contains(document.activeElement) && document.activeElement.id;
      const redraw = () => {
        shown.json = null;
        this.#draw();
      };
      shown.json = json;
      shown.node.lastChild.replaceChildren(html("div", {}, draw(view, redraw, panel && drawBlocks(panel))));
      shown.node.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
      if (focused) byId(focused)?.focus();
    }
    return shown.node;
  }
}
