// Keeps a page of the site up to date. Once the reader has used the page, it only offers the news.

import { byId } from "./dom.js";
import { follow } from "./live.js";

const shown = byId("main").textContent;
let isInUse = false;
for (const type of ["click", "keydown"]) addEventListener(type, () => (isInUse = true));
byId("news").onclick = () => location.reload();

async function refresh() {
  const answer = await fetch(location.href);
  if (answer.status >= 500) throw new Error("The log cannot be read just now.");
  const latest = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("main");
  if (latest.textContent === shown) return;
  if (isInUse) byId("news").hidden = false;
  else location.reload();
}

follow(null, refresh, { pauseMs: 3000 });
