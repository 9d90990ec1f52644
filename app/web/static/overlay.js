// One live panel on a transparent page, for streaming software.

import { Refusal, get, sessionPath } from "./api.js";
import { byId, html, lookUp, note, setGame } from "./dom.js";
import { NotYet, follow, tell } from "./live.js";
import { drawPanel, viewsOf } from "./panels.js";
import { Room } from "./room.js";

// The lengths of lists to try, and how small and how large the text may become.
const LENGTHS = [64, 40, 32, 26, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 3, 2, 1];
const [SMALLEST, LARGEST, ZOOM_STEP] = [0.8, 2, 1.1];
const NARROWEST_PX = 400;

const query = new URLSearchParams(location.search);
const [session, name] = [query.get("session"), query.get("view") ?? "scoreboard"];
const main = byId("panels");
let [view, panel] = [null, null];

function isWaiting() {
  if (name === "feed") return !view?.items.length;
  if (!panel) return view == null;
  return !panel.in_use && panel.blocks.every((block) => block.type !== "table");
}

const fitsDown = () => document.body.getBoundingClientRect().height <= innerHeight;

function fitsAt(zoom) {
  main.style.zoom = zoom;
  const isCut = (box) => box.scrollWidth > box.clientWidth + 1;
  return fitsDown() && ![main, ...main.querySelectorAll(".scroll")].some(isCut);
}

function drawWith(most) {
  const room = new Room({ most, enlarged: 0, isOverlay: true });
  const drawn = drawPanel(name, view, panel, room);
  main.replaceChildren(html("section", { "data-view": name }, drawn, room.leftOut && note(room.leftOut)));
}

// As much as fits the frame, and then as large as fits.
function draw() {
  if (isWaiting()) return main.replaceChildren();
  main.style.zoom = SMALLEST;
  for (const most of LENGTHS) {
    drawWith(most);
    if (fitsDown()) break;
  }
  let zoom = Math.min(LARGEST, Math.max(1, innerWidth / NARROWEST_PX));
  while (!fitsAt(zoom) && zoom > SMALLEST / 2) zoom = zoom > SMALLEST ? Math.max(zoom / ZOOM_STEP, SMALLEST) : zoom / ZOOM_STEP;
}

async function load() {
  const moment = await get(sessionPath(session, "moment"), { view: name === "feed" ? "roster" : name });
  const chart = name === "performance" ? await get(sessionPath(session, "chart"), { version: moment.version }) : null;
  setGame(moment.game);
  [view, panel] = [viewsOf(moment, chart)[name], lookUp(moment.panels, name)];
  draw();
}

// An audience is shown no passing trouble: the last picture stays. A wrong address is for the streamer to see.
function report(problem) {
  const isRefused = problem instanceof Refusal;
  document.documentElement.classList.toggle("lost", Boolean(problem) && !isRefused && !(problem instanceof NotYet));
  tell(isRefused ? problem : null);
}

if (session == null) {
  tell(new Refusal("The address needs ?session=NAME&view=scoreboard."));
} else {
  follow(session, load, { report });
  addEventListener("resize", draw);
}
