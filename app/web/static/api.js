// Asking the server. Addresses are relative to this file, so that a proxy can put it under any path.

const ROOT = new URL("..", import.meta.url);
const PATIENCE_MS = 60_000;

export const sessionPath = (session, route) => `api/sessions/${encodeURIComponent(session)}/${route}`;

// A list gives its name once for each item, and null gives nothing.
export const queryOf = (values) =>
  new URLSearchParams(Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((each) => [name, each])));

// The server will not answer this request, so there is no use in asking again.
export class Refusal extends Error {}

export async function get(path, query = {}, patienceMs = PATIENCE_MS) {
  let response, body;
  try {
    response = await fetch(new URL(`${path}?${queryOf(query)}`, ROOT), { signal: AbortSignal.timeout(patienceMs) });
    body = await response.json();
  } catch {
    throw new Error("The server cannot be reached.");
  }
  if (response.ok) return body;
  throw response.status < 500 ? new Refusal(body.message) : new Error(body.message);
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// Calls during a run, or in the pause after it, lead to one more run and no more. Each ends with the last run.
export function coalesced(work, pauseMs = 0) {
  let running = null;
  let wanted = false;
  async function run() {
    try {
      while (wanted) {
        wanted = false;
        await work();
        await sleep(pauseMs);
      }
    } finally {
      running = null;
    }
  }
  return () => {
    wanted = true;
    return (running ??= run());
  };
}
