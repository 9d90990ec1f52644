// Keeping a page up to date, through a restart of the server too.
//
// A browser has six connections to a server, for all its pages together. A stream would hold one for good,
// so a page asks for the newest event instead, which takes the server about a millisecond.

import { Refusal, coalesced, get, sleep } from "./api.js";
import { byId, html } from "./dom.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 10_000;

export class NotYet extends Error {}

// Shows a problem, with any links that lead away from it. Null clears it.
export function tell(problem, ...links) {
  const isPassing = problem && !(problem instanceof Refusal || problem instanceof NotYet);
  const told = html("span", {}, problem?.message, isPassing && " Trying again.", links.flat().map((link) => [" ", link]));
  const box = byId("problem");
  // A screen reader would repeat an alert that is written anew.
  if (box.textContent !== told.textContent) box.replaceChildren(told);
  box.hidden = !problem;
}

// Calls `refresh` at once, whenever the session has grown, and again after a failure. A null session is the
// whole log. `report` gets each problem, and null when all is well. Returns a way to ask for a refresh.
export function follow(session, refresh, { pauseMs = 300, report = tell } = {}) {
  let shownHash = null;

  function fail(problem) {
    if (!(problem instanceof Refusal)) shownHash = null;
    report(problem);
  }

  const run = coalesced(() => refresh().then(() => report(null), fail));

  async function look() {
    const { position, hash } = await get("api/head", { session }, PATIENCE_MS);
    if (session != null && position === 0) throw new NotYet(`There is no session “${session}” yet. This page starts when it appears.`);
    if (hash === shownHash) return;
    shownHash = hash;
    await run();
  }

  (async () => {
    for (;;) {
      await look().catch(fail);
      await sleep(shownHash == null || document.hidden ? Math.max(pauseMs, RETRY_MS) : pauseMs);
    }
  })();
  return run;
}
