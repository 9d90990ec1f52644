// One live panel on a transparent page, for streaming software.

import { coalesced, follow, get, sessionPath, sleep, tell } from "./api.js";
import { Panels } from "./panels.js";

const query = new URLSearchParams(location.search);
const [session, view] = [query.get("session"), query.get("view") ?? "scoreboard"];
const panels = new Panels(session, view);
let head = null;

async function load() {
  const moment = await get(sessionPath(session, "moment"), { view: view === "feed" ? "roster" : view });
  head = moment.head.version;
  tell(null);
  panels.show(moment);
}

if (session == null) {
  tell(new Error("The address needs ?session=NAME&view=scoreboard."));
} else {
  // The scene may well be loaded before the session begins.
  while (head == null) await load().catch((problem) => (tell(problem), sleep(2000)));
  // Once on air, a hiccup keeps the last picture instead of showing an error to the audience.
  follow(session, () => head, coalesced(() => load().catch(() => {}), 100));
}
