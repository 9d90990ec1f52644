// Moving through a session: scrubbing, stepping, playing and following.

import { Refusal, coalesced, get, sessionPath, sleep } from "./api.js";
import { byId, html, replayLink, setGame } from "./dom.js";
import { NotYet, follow, tell } from "./live.js";
import { Panels, viewsOf } from "./panels.js";
import { Transport, listenToKeys } from "./transport.js";

const FRAME_MS = 120;
// A server can stand empty for hours, and nobody wants to watch that.
const LONGEST_WAIT_MS = 2000;
const LATEST = {};

// The moment that an address names.
function wantedIn(search) {
  const given = [...new URLSearchParams(search)].filter(([name]) => ["version", "at_ms", "match", "round"].includes(name));
  return given.length ? Object.fromEntries(given) : LATEST;
}

export class Replay {
  #session;
  #panels = new Panels(() => this.#refresh());
  #transport = new Transport();
  #wanted = wantedIn(location.search);
  #refresh;
  #moment = null;
  #timeline = null;
  #chart = null;
  #playing = null;
  // A run of small steps makes one entry in the browser's history.
  #isStepping = false;

  constructor(session) {
    this.#session = session;
    document.title = `${session}: matchlog`;
    byId("title").textContent = session;
    byId("audit").href = sessionPath(session, "audit.html");
    this.#refresh = follow(session, () => this.#load(), { report: (problem) => this.#report(problem) });
    this.#listen();
  }

  #report(problem) {
    const link = (text, moment) => html("a", { href: replayLink(this.#session, moment), "data-moment": "" }, text);
    const ways = problem instanceof Refusal ? [link("Go to the start", { version: 1 }), link("Go to the end")] : [];
    if (problem instanceof Refusal || problem instanceof NotYet) ways.push(html("a", { href: "replay" }, "All sessions"));
    if (problem) this.#pause();
    tell(problem, ways);
  }

  async #load() {
    const wanted = this.#wanted;
    const moment = (this.#moment = await get(sessionPath(this.#session, "moment"), { ...wanted, whole: this.#panels.whole }));
    // The reader may have moved on while this answer was on its way.
    const isCurrent = wanted === this.#wanted;
    if (isCurrent && wanted.kills) this.#wanted = { version: moment.version };
    setGame(moment.game);
    for (const id of ["audit", "transport", "keys"]) byId(id).hidden = false;
    this.#transport.showMoment(moment, { isFollowing: wanted === LATEST, movesThumb: isCurrent });
    this.#draw();
    if (isCurrent) this.#noteStepSoon();
    if (moment.views.performance) this.#loadChart();
    const isListed = !moment.where || this.#timeline?.marks.some((mark) => mark.match === moment.where.match);
    if (!this.#timeline || !isListed) await this.#loadTimeline();
    else if (moment.head.version !== this.#timeline.version) this.#renewTimeline();
  }

  #draw() {
    const views = viewsOf(this.#moment, this.#chart);
    if (this.#timeline) this.#transport.showMatches(this.#timeline, this.#moment.where);
    if (this.#timeline?.marks.length) views.marks = this.#timeline;
    this.#panels.show(views, this.#moment.panels);
  }

  async #loadTimeline() {
    this.#timeline = await get(sessionPath(this.#session, "timeline"), { match: this.#moment.where?.match ?? 1 });
    this.#timeline.marks.sort((a, b) => a.opens.version - b.opens.version);
    this.#transport.showMarks(this.#timeline);
    this.#draw();
  }

  // For what may lag behind the moment. After a failure the moment is loaded again, and this with it.
  #inBackground(work, pauseMs) {
    return coalesced(() => work().catch(() => sleep(1000).then(this.#refresh)), pauseMs);
  }

  #renewTimeline = this.#inBackground(() => this.#loadTimeline(), 2000);

  #loadChart = this.#inBackground(async () => {
    this.#chart = await get(sessionPath(this.#session, "chart"), { version: this.#moment.version });
    this.#draw();
  }, 400);

  #noteStep() {
    if (this.#isStepping) history.replaceState(null, "", replayLink(this.#session, { version: this.#moment.version }));
  }

  // Safari refuses more than a few changes of the address in a second.
  #noteStepSoon = coalesced(async () => this.#noteStep(), 350);

  #show(wanted, isStep) {
    this.#wanted = wanted;
    this.#isStepping = isStep;
    return this.#refresh();
  }

  #jump(wanted) {
    this.#pause();
    this.#noteStep();
    const address = replayLink(this.#session, wanted);
    if (address !== location.search) history.pushState(null, "", address);
    this.#show(wanted, false);
  }

  #startStepping() {
    if (!this.#isStepping) history.pushState(null, "", location.search);
  }

  #step(wanted) {
    this.#pause();
    this.#startStepping();
    this.#show(wanted, true);
  }

  get #version() {
    return Number(this.#wanted.version ?? this.#moment.version);
  }

  #stepTo(version) {
    this.#step({ version: Math.max(1, Math.min(version, this.#moment.head.version)) });
  }

  // Presses that come faster than the answers add up.
  #stepKills(count) {
    this.#step({ ...this.#wanted, kills: (this.#wanted.kills ?? 0) + count });
  }

  #skip(ms) {
    const from = Number(this.#wanted.at_ms ?? this.#moment.at_ms);
    this.#step({ at_ms: Math.max(0, Math.min(from + ms, this.#moment.head.at_ms)) });
  }

  #stepToMark(direction) {
    const versions = (this.#timeline?.marks ?? []).map((mark) => mark.opens.version);
    const version = direction > 0 ? versions.find((each) => each > this.#version) : versions.findLast((each) => each < this.#version);
    if (version != null) this.#stepTo(version);
  }

  #pause() {
    this.#playing = null;
    byId("play").textContent = "Play";
  }

  async #play() {
    if (this.#playing) return this.#pause();
    const run = (this.#playing = {});
    byId("play").textContent = "Pause";
    this.#startStepping();
    let atMs = this.#moment.next_at_ms == null ? 0 : this.#moment.at_ms;
    for (let before = performance.now(); this.#playing === run; ) {
      await Promise.all([this.#show({ at_ms: Math.round(atMs) }, true), sleep(FRAME_MS)]);
      if (this.#playing !== run) return;
      const { next_at_ms, head } = this.#moment;
      if (atMs >= head.at_ms) return this.#jump(LATEST);
      const [speed, now] = [Number(byId("speed").value), performance.now()];
      atMs = Math.min(Math.max(atMs + (now - before) * speed, next_at_ms - LONGEST_WAIT_MS * speed), head.at_ms);
      before = now;
    }
  }

  #listen() {
    const actions = {
      back: () => this.#stepTo(this.#version - 1),
      forward: () => this.#stepTo(this.#version + 1),
      "previous-kill": () => this.#stepKills(-1),
      "next-kill": () => this.#stepKills(1),
      "previous-mark": () => this.#stepToMark(-1),
      "next-mark": () => this.#stepToMark(1),
      play: () => this.#play(),
      live: () => this.#jump(LATEST),
    };
    const keys = {
      " ": actions.play,
      ArrowLeft: (event) => (event.shiftKey ? this.#skip(-10_000) : actions.back()),
      ArrowRight: (event) => (event.shiftKey ? this.#skip(10_000) : actions.forward()),
      j: actions["previous-kill"],
      k: actions["next-kill"],
      "[": actions["previous-mark"],
      "]": actions["next-mark"],
      Home: () => this.#jump({ version: 1 }),
      End: actions.live,
    };
    listenToKeys(keys, () => this.#moment != null);
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("scrubber").oninput = ({ target }) => this.#stepTo(target.valueAsNumber);
    byId("match").onchange = ({ target }) => this.#jump({ match: target.value });
    byId("round").onchange = ({ target }) => this.#jump({ match: this.#moment.where.match, round: target.value });
    addEventListener("click", (event) => {
      const link = event.target.closest("a[data-moment]");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#jump(wantedIn(link.search));
    });
    addEventListener("popstate", () => {
      this.#pause();
      this.#show(wantedIn(location.search), false);
    });
  }
}
