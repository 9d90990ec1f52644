// The bar above the replay: where the moment is, and the controls that lead to another.

import { byId, clock, html, replayLink } from "./dom.js";
import { momentOf } from "./entries.js";

// A log holds no wall clock, so only a session that is seen to grow is called live.
const LIVE_FOR_MS = 120_000;
// The keys of the replay that mean something else in these controls.
const CONTROLS_OF_KEYS = { " ": "select, button", ArrowLeft: ".scroll", ArrowRight: ".scroll", Home: "select", End: "select" };

// A list that is open, or under the keys, must not be built anew for nothing.
function setOptions(select, options, chosen) {
  const json = JSON.stringify(options);
  if (select.dataset.options !== json) select.replaceChildren(...options.map(([value, text]) => html("option", { value, hidden: value === "" ? "" : null }, text)));
  select.dataset.options = json;
  if (select.value !== String(chosen ?? "")) select.value = chosen ?? "";
  select.hidden = options.every(([value]) => value === "");
}

export class Transport {
  #headVersion = null;
  #liveTimer = null;

  showMoment({ session, version, at_ms, head, where }, { isFollowing, movesThumb }) {
    const scrubber = byId("scrubber");
    scrubber.max = head.version;
    if (movesThumb) scrubber.value = version;
    byId("position").value = scrubber.ariaValueText = `${clock(at_ms)} of ${clock(head.at_ms)}, event ${version} of ${head.version}`;
    byId("live").ariaPressed = String(isFollowing);
    byId("head").textContent = head.hash;
    byId("where").replaceChildren(html("span", {},
      where && [html("b", {}, where.title), where.stage && ` · ${where.stage}`],
      where?.not_counted && [" ", html("span", { class: "tag gold" }, `Play does not count now: ${where.not_counted}`)]));
    byId("match-page").hidden = !where;
    byId("match-page").href = `match?${new URLSearchParams({ session, number: where?.match })}`;
    const rounds = (where?.rounds ?? []).map((round) => [round, `Round ${round}`]);
    setOptions(byId("round"), [["", "Round"], ...rounds], where?.round);
    if (this.#headVersion != null && head.version > this.#headVersion) this.#markLive();
    this.#headVersion = head.version;
  }

  showMatches({ marks, matches }, where) {
    const listed = marks.filter((mark) => mark.kind === "match").map((mark) => [mark.match, mark.text]);
    if (listed[0]?.[0] > 1) listed.unshift([listed[0][0] - 1, "Earlier matches…"]);
    if (listed.at(-1)?.[0] < matches) listed.push([listed.at(-1)[0] + 1, "Later matches…"]);
    setOptions(byId("match"), [["", "Match"], ...listed], where?.match);
    if (matches && !where) byId("where").textContent = "Before the first match";
  }

  showMarks({ session, version, marks }) {
    // The list of marks has the same links for the keyboard.
    byId("marks").replaceChildren(...marks.map((mark) => {
      const tick = html("a", { class: mark.kind, title: mark.text, href: replayLink(session, momentOf(mark)), "data-moment": "", tabindex: -1 });
      tick.style.left = `${(100 * (mark.opens.version - 1)) / (version - 1 || 1)}%`;
      return tick;
    }));
  }

  #markLive() {
    const name = (isLive) => {
      byId("live").textContent = isLive ? "Live" : "End";
      byId("live").classList.toggle("growing", isLive);
    };
    name(true);
    clearTimeout(this.#liveTimer);
    this.#liveTimer = setTimeout(() => name(false), LIVE_FOR_MS);
  }
}

// Calls `keys[key]`, unless the key is the browser's, or belongs to a control that the Tab key has reached.
export function listenToKeys(keys, isReady) {
  let usesTab = false;
  addEventListener("pointerdown", () => (usesTab = false));
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    usesTab ||= key === "Tab";
    // AltGr, which many keyboards need for brackets, counts as both Ctrl and Alt.
    const isBrowsers = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(key));
    const isTargets = usesTab && Object.hasOwn(CONTROLS_OF_KEYS, key) && target.matches(CONTROLS_OF_KEYS[key]);
    if (isBrowsers || isTargets || !Object.hasOwn(keys, key) || !isReady()) return;
    event.preventDefault();
    // Firefox would still press the focused button when the space bar comes up.
    if (key === " ") target.blur();
    keys[key](event);
  });
}
