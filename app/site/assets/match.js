// A match's page: tabs for its figures, their evidence, and the map beside the rounds.

const evidencePath = document.currentScript.dataset.evidence;
const dialog = document.getElementById("evidence");
const map = document.getElementById("map");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

function makeTabs(topics) {
  const panels = [...topics.children];
  const tabs = panels.map((panel) => element("button", { onclick: () => choose(panel) }, panel.firstChild.textContent));
  function choose(chosen) {
    panels.forEach((panel, index) => {
      panel.open = panel === chosen;
      tabs[index].ariaPressed = panel.open;
    });
  }
  topics.classList.add("tabbed");
  topics.before(element("p", { className: "chips" }, ...tabs));
  choose(panels[0]);
}

function loadEvidence() {
  return window.matchlogEvidence ?? new Promise((resolve, reject) => {
    const onload = () => resolve(window.matchlogEvidence);
    document.head.append(element("script", { src: evidencePath, onload, onerror: reject }));
  });
}

function eventItem(evidence, version, amount, ...reasons) {
  const [line, time, round, text] = evidence.events[version];
  const place = line ? `line ${line}` : `event ${version}`;
  const { replay } = dialog.dataset;
  return element("li", {},
    element("time", {}, time),
    element("span", {}, `${text} `, round && element("small", {}, `round ${round}`), ...reasons),
    amount && element("b", {}, amount),
    replay ? element("a", { className: "line", href: `${replay}&version=${version}` }, place) : element("span", { className: "line" }, place));
}

function evidenceOf(evidence, [account, figure, split, key]) {
  const { meaning, counts } = evidence.figures[figure];
  const lists = counts.flatMap((count) => {
    const credits = (evidence.credits[account]?.[count] ?? []).filter(([, , , keys]) => !split || keys[split] === key);
    const items = credits.map(([version, amount, because]) => {
      const reasons = element("ol", { className: "deeds soft" }, ...because.map((reason) => eventItem(evidence, reason)));
      return eventItem(evidence, version, amount.toLocaleString("en"), reasons);
    });
    const title = `${count.replaceAll("_", " ")}: ${items.length} ${items.length === 1 ? "event" : "events"}`;
    return [element("h3", {}, title), element("ol", { className: "deeds" }, ...items)];
  });
  return [element("p", {}, meaning), ...lists];
}

async function openEvidence(button) {
  const cell = button.closest("td");
  const heading = cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
  const name = cell.parentElement.querySelector(".name").textContent;
  const body = dialog.lastElementChild;
  dialog.querySelector("h2").textContent = `${name}: ${heading} ${button.textContent}`;
  body.replaceChildren("Loading…");
  dialog.showModal();
  try {
    body.replaceChildren(...evidenceOf(await loadEvidence(), JSON.parse(button.dataset.figure)));
  } catch {
    body.replaceChildren("The evidence could not be loaded. Load the page again.");
  }
}

// A table is one stop for the Tab key, and the arrow keys move among its figures.
function moveAmongFigures(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const start = event.target.closest("td:has([data-figure])");
  if (!step || !start) return;
  const { rows } = start.closest("table");
  const beside = (cell) => rows[cell.parentElement.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  let cell = beside(start);
  while (cell && !cell.querySelector("[data-figure]")?.offsetParent) cell = beside(cell);
  cell?.firstChild.focus();
  event.preventDefault();
}

function showOnMap(round) {
  map.querySelector("select").value = round;
  map.classList.toggle("one-round", Boolean(round));
  for (const mark of map.querySelectorAll("svg a")) mark.classList.toggle("away", Boolean(round) && mark.dataset.round !== round);
}

function linkMapAndRounds() {
  const select = map.querySelector("select");
  const followRounds = () => showOnMap(document.querySelector(".round[open]")?.dataset.round ?? "");
  for (const round of document.querySelectorAll(".round")) round.addEventListener("toggle", followRounds);
  select.onchange = () => {
    for (const round of document.querySelectorAll(".round")) round.open = round.dataset.round === select.value;
  };
}

function nameMark({ target }) {
  const mark = target.closest("a");
  if (!mark || mark.querySelector("title")) return;
  const title = document.createElementNS(mark.namespaceURI, "title");
  title.textContent = document.querySelector(mark.getAttribute("href")).textContent;
  mark.append(title);
}

function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (let around = target?.closest("details"); around; around = around.parentElement.closest("details")) around.open = true;
  if (target?.closest("details")) target.scrollIntoView({ block: "center" });
}

document.querySelectorAll(".topics").forEach(makeTabs);
for (const table of document.querySelectorAll("table")) {
  table.querySelectorAll("[data-figure]").forEach((button, index) => (button.tabIndex = index ? -1 : 0));
}
document.addEventListener("keydown", moveAmongFigures);
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-figure]")) openEvidence(target);
  else if (target === dialog || target.matches("dialog button")) dialog.close();
});
map?.addEventListener("pointerover", nameMark);
if (map?.querySelector("select")) linkMapAndRounds();
addEventListener("hashchange", revealTarget);
revealTarget();
