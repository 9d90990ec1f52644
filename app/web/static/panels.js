// One panel for each view. Every figure is the server's.

import { drawBlocks } from "./blocks.js";
import { competition } from "./competition.js";
import { byId, html, lookUp } from "./dom.js";
import { feed, marks } from "./entries.js";
import { flight, race } from "./flight.js";
import { performance } from "./performance.js";
import { Room } from "./room.js";

// The teams stand side by side. An overlay has no room for the other tables.
function teams(view, panel, room) {
  const blocks = panel.blocks.filter((block) => !room.isOverlay || block.type !== "table" || block.colours.some(Boolean));
  return html("div", { class: "beside" }, drawBlocks({ ...panel, blocks }, room));
}

// Pictures that tables cannot give. Each gets the view, its described panel, and its room.
const PICTURES = { competition, performance, flight, race, feed, marks, teams };
const OWN_TITLES = { feed: "Feed", marks: "Rounds and findings" };
const [FIRST, LAST] = [["scoreboard", "feed", "teams", "marks"], ["roster"]];
// A browser chokes on the thousands of rows of a simulated field. Each "Show more" multiplies this.
const [MOST_ROWS, MORE] = [128, 8];

function plain(view, panel, room) {
  return panel ? drawBlocks(panel, room) : html("pre", { class: "scroll" }, JSON.stringify(view, null, 2));
}

// The views of a moment, with those that the page adds to them.
export function viewsOf(moment, chart) {
  const views = { ...moment.views, feed: { session: moment.session, items: moment.feed } };
  if (views.performance) views.performance = { players: views.performance, chart };
  return views;
}

export const drawPanel = (name, view, panel, room) => html("div", {}, (lookUp(PICTURES, name) ?? plain)(view, panel, room));

function button(id, text, action) {
  const node = html("button", { id }, text);
  node.onclick = action;
  return node;
}

const presentIn = (box) => box.querySelector("[data-present]");

// When another round has come to be played, the box scrolls to that one instead.
function scrollAsBefore(box, before = {}) {
  if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
  const present = presentIn(box);
  if (present && present.dataset.present !== before.present) box.scrollLeft = present.offsetLeft + present.offsetWidth / 2 - box.clientWidth / 2;
  else box.scrollTo(before);
}

class Panel {
  enlarged = 0;
  #name;
  #reload;
  #body = html("div", { class: "body" });
  #rest = html("p", { class: "rest" });
  #drawn = null;

  constructor(name, title, reload) {
    this.#name = name;
    this.#reload = reload;
    this.node = html("section", { "data-view": name, "aria-label": title }, html("h2", {}, title), this.#body, this.#rest);
  }

  // A panel that has not changed is left alone. One that has keeps its focus and its scroll positions.
  show(view, described) {
    const json = JSON.stringify([view, described, this.enlarged]);
    if (json === this.#drawn) return;
    this.#drawn = json;
    const redraw = () => {
      this.#drawn = null;
      this.show(view, described);
    };
    const scrolled = this.#boxes().map((box) => ({ left: box.scrollLeft, top: box.scrollTop, present: presentIn(box)?.dataset.present }));
    const focused = this.node.contains(document.activeElement) && document.activeElement.id;
    const room = new Room({ most: MOST_ROWS * MORE ** this.enlarged, enlarged: this.enlarged, isOverlay: false, redraw });
    this.#body.replaceChildren(drawPanel(this.#name, view, described, room));
    this.#offerRest([described?.left_out, room.leftOut].filter(Boolean), described?.has_more_columns);
    this.#boxes().forEach((box, index) => scrollAsBefore(box, scrolled[index]));
    if (focused) (byId(focused) ?? this.#rest.querySelector("button"))?.focus({ preventScroll: true });
  }

  #boxes() {
    return [...this.node.querySelectorAll(".scroll")];
  }

  #offerRest(leftOut, hasMoreColumns) {
    const resize = (enlarged) => () => {
      this.enlarged = enlarged;
      this.#reload();
    };
    this.#rest.replaceChildren(...[
      leftOut.length > 0 && html("span", {}, leftOut.join(" ")),
      (leftOut.length > 0 || hasMoreColumns) && button(`more-${this.#name}`, leftOut.length ? "Show more" : "More columns", resize(this.enlarged + 1)),
      this.enlarged > 0 && button(`less-${this.#name}`, "Show less", resize(0)),
    ].filter(Boolean));
    this.node.classList.toggle("whole", this.enlarged > 0);
  }
}

export class Panels {
  #panels = new Map();
  #reload;

  // `reload` asks the server for the moment again, when a panel needs more of its view.
  constructor(reload) {
    this.#reload = reload;
  }

  // The names of the views that are wanted with all their rows and columns.
  get whole() {
    return [...this.#panels].filter(([, panel]) => panel.enlarged).map(([name]) => name);
  }

  show(views, described) {
    const order = new Set([...FIRST, ...Object.keys(views).filter((name) => !LAST.includes(name)), ...LAST]);
    const names = [...order].filter((name) => Object.hasOwn(views, name));
    for (const name of names.filter((each) => !this.#panels.has(each))) {
      this.#panels.set(name, new Panel(name, lookUp(described, name)?.title ?? lookUp(OWN_TITLES, name) ?? name, this.#reload));
    }
    const [main, nodes] = [byId("panels"), names.map((name) => this.#panels.get(name).node)];
    // A node that is moved loses its focus and its scroll position, so only those that come or go are touched.
    for (const node of [...main.children].filter((child) => !nodes.includes(child))) node.remove();
    nodes.forEach((node, index) => main.children[index] === node || main.insertBefore(node, main.children[index]));
    for (const name of names) this.#panels.get(name).show(views[name], lookUp(described, name));
  }
}
