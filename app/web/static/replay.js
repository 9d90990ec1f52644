// Moving through a session: scrubbing, stepping, playing and following.

import { coalesced, follow, get, sessionPath, sleep, tell } from "./api.js";
import { byId, clock, html } from "./dom.js";
import { Panels, momentLink } from "./panels.js";

const FRAME_MS = 120;
// A server can stand empty for hours, and nobody wants to watch that.
const LONGEST_WAIT_MS = 2000;
const LIVE = {};

export class Replay {
  #session;
  #panels;
  #moment;
  #wanted;
  #marks = [];
  #marked = 0;
  #playing = null;

  constructor(session) {
    this.#session = session;
    this.#panels = new Panels(session);
  }

  async open(query) {
    document.title = `${this.#session}: matchlog`;
    byId("title").textContent = this.#session;
    const [version, at_ms] = [query.get("version"), query.get("at_ms")];
    this.#wanted = version == null && at_ms == null ? LIVE : { version, at_ms };
    await this.#load();
    byId("audit").href = sessionPath(this.#session, "audit.html");
    for (const id of ["audit", "transport", "keys"]) byId(id).hidden = false;
    this.#listen();
    follow(this.#session, () => this.#moment.head.version, coalesced(async () => this.#refresh(), 100));
  }

  async #load() {
    const wanted = this.#wanted;
    const moment = (this.#moment = await get(sessionPath(this.#session, "moment"), wanted));
    tell(null);
    this.#panels.show(moment);
    const scrubber = byId("scrubber");
    scrubber.max = moment.head.version;
    // The thumb may have been dragged further while this answer was on its way.
    if (wanted === this.#wanted) scrubber.value = moment.version;
    byId("position").value = `${clock(moment.at_ms)} of ${clock(moment.head.at_ms)}, event ${moment.version} of ${moment.head.version}`;
    scrubber.ariaValueText = byId("position").value;
    byId("live").ariaPressed = String(wanted === LIVE);
    byId("head").textContent = moment.head.hash;
    this.#publishAddress();
    if (moment.head.version !== this.#marked) this.#loadMarks();
  }

  #refresh = coalesced(() => this.#load());

  // Safari refuses more than a few changes of the address in a second.
  #publishAddress = coalesced(async () => {
    const session = this.#session;
    history.replaceState(null, "", this.#wanted === LIVE ? `?${new URLSearchParams({ session })}` : momentLink(session, this.#moment.version));
  }, 350);

  #loadMarks = coalesced(async () => {
    const { version, marks } = await get(sessionPath(this.#session, "timeline"));
    [this.#marked, this.#marks] = [version, marks];
    this.#panels.setMarks(marks);
    byId("marks").replaceChildren(...marks.map((mark) => {
      const tick = html("i", { class: mark.kind, title: mark.text, "data-version": mark.version });
      tick.style.left = `${(100 * (mark.version - 1)) / (version - 1 || 1)}%`;
      return tick;
    }));
  }, 2000);

  #go(wanted) {
    this.#pause();
    this.#wanted = wanted;
    this.#refresh();
  }

  get #version() {
    return Number(this.#wanted.version ?? this.#moment.version);
  }

  #goTo(version) {
    if (version != null) this.#go({ version: Math.max(1, Math.min(version, this.#moment.head.version)) });
  }

  #skip(ms) {
    const from = Number(this.#wanted.at_ms ?? this.#moment.at_ms);
    this.#go({ at_ms: Math.max(0, Math.min(from + ms, this.#moment.head.at_ms)) });
  }

  #pause() {
    this.#playing = null;
    byId("play").textContent = "Play";
  }

  async #play() {
    if (this.#playing) return this.#pause();
    const run = (this.#playing = {});
    byId("play").textContent = "Pause";
    let atMs = this.#moment.next_at_ms == null ? 0 : this.#moment.at_ms;
    for (let before = performance.now(); this.#playing === run; ) {
      this.#wanted = { at_ms: Math.round(atMs) };
      await Promise.all([this.#refresh(), sleep(FRAME_MS)]);
      if (this.#playing !== run) return;
      const { next_at_ms, head } = this.#moment;
      if (atMs >= head.at_ms) return this.#go(LIVE);
      const [speed, now] = [Number(byId("speed").value), performance.now()];
      atMs = Math.min(Math.max(atMs + (now - before) * speed, next_at_ms - LONGEST_WAIT_MS * speed), head.at_ms);
      before = now;
    }
  }

  #listen() {
    const actions = {
      back: () => this.#goTo(this.#version - 1),
      forward: () => this.#goTo(this.#version + 1),
      "previous-mark": () => this.#goTo(this.#marks.findLast((mark) => mark.version < this.#version)?.version),
      "next-mark": () => this.#goTo(this.#marks.find((mark) => mark.version > this.#version)?.version),
      play: () => this.#play(),
      live: () => this.#go(LIVE),
    };
    const keys = {
      " ": actions.play,
      ArrowLeft: (event) => (event.shiftKey ? this.#skip(-10_000) : actions.back()),
      ArrowRight: (event) => (event.shiftKey ? this.#skip(10_000) : actions.forward()),
      "[": actions["previous-mark"],
      "]": actions["next-mark"],
      Home: () => this.#goTo(1),
      End: actions.live,
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("scrubber").oninput = ({ target }) => this.#goTo(target.valueAsNumber);
    document.onclick = (event) => {
      const link = event.target.closest("[data-version]");
      if (!link || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.#goTo(Number(link.dataset.version));
    };
    document.onkeydown = (event) => {
      // AltGr, which many keyboards need for brackets, counts as both Ctrl and Alt.
      const isBrowsers = event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(event.key));
      const isTargets = event.target.matches("select, .scroll") || (event.key === " " && event.target.matches("button"));
      if (isBrowsers || isTargets || !Object.hasOwn(keys, event.key)) return;
      event.preventDefault();
      keys[event.key](event);
    };
  }
}
