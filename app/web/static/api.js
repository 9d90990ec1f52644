// Asking the server. Addresses are relative, so that a proxy can put it under any path.

import { byId } from "./dom.js";

export const sessionPath = (session, route) => `api/sessions/${encodeURIComponent(session)}/${route}`;

export async function get(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const response = await fetch(`${path}?${new URLSearchParams(given)}`).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.message);
  return body;
}

export function tell(problem) {
  byId("problem").textContent = problem?.message ?? "";
  byId("problem").hidden = !problem;
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Calls during a run, or in the pause after it, lead to one more run and no more.
export function coalesced(work, pauseMs = 0) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(tell);
      await sleep(pauseMs);
    }
    running = false;
  };
}

// A browser allows few connections to one server, so a hidden tab gives its stream up.
export function follow(session, headVersion, onNews) {
  let stream = null;
  const connect = () => {
    stream?.close();
    if (document.hidden) return;
    stream = new EventSource(`${sessionPath(session, "events")}?after=${headVersion()}`);
    stream.onopen = stream.onmessage = onNews;
    stream.onerror = ({ target }) => {
      if (target.readyState === EventSource.CLOSED) setTimeout(connect, 2000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
