// SkyNet from above: X runs right and Y down, as in UnrealEd's top view.

import { drawBlocks } from "./blocks.js";
import { coloured, groupBy, html, note, svg } from "./dom.js";

const WIDTH = 440;
const TALLEST = 260;
const MARGIN = 38;
const RACER_RADIUS = 6;
const [LETTER_WIDTH, LINE_HEIGHT] = [6.4, 12];
let chosenGoal = 0;

// A map that is `enlarged` keeps the size of its marks and labels, and scrolls.
function mapOf(positions, label, enlarged, draw) {
  const width = WIDTH * enlarged;
  const [xs, ys] = [0, 1].map((axis) => positions.map((position) => position[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [wide, deep] = [Math.max(...xs) - left || 1, Math.max(...ys) - top || 1];
  const scale = Math.min((width - 2 * MARGIN) / wide, (TALLEST * enlarged) / deep);
  const at = ([x, y]) => ({ x: (width - wide * scale) / 2 + (x - left) * scale, y: MARGIN + (y - top) * scale });
  const map = svg("svg", { viewBox: `0 0 ${width} ${deep * scale + 2 * MARGIN}`, role: "img", "aria-label": label }, draw(at, scale));
  if (enlarged === 1) return map;
  map.style.width = `${width}px`;
  return html("div", { class: "scroll enlarged" }, map);
}

const dot = ({ x, y }, r, attributes, ...children) => svg("circle", { cx: x, cy: y, r, ...attributes }, children);
const label = ({ x, y }, dy, text, kind = "") => svg("text", { x, y: y + dy, class: `label ${kind}`, "text-anchor": "middle" }, text);

// The head stands short of the end, so that a link in both directions shows two.
function arrow(from, to, attributes) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const turned = `translate(${from.x + 0.7 * dx} ${from.y + 0.7 * dy}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
  return svg("g", attributes,
    svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y }), svg("path", { class: "head", d: "M4 0l-7 3v-6z", transform: turned }));
}

// Each label goes above or below its point, or is left out if it would cover an earlier one.
function labels(wanted, room) {
  const taken = [];
  return wanted.map(({ point, text, kind }) => {
    const half = (text.length * LETTER_WIDTH) / 2;
    const isFree = (dy) => taken.every((box) => Math.abs(box.x - point.x) > box.half + half || Math.abs(box.y - point.y - dy) > LINE_HEIGHT);
    const dy = [-11, 19].find(isFree);
    if (dy == null) return room.leaveOut(1, "labels");
    taken.push({ x: point.x, y: point.y + dy, half });
    return label(point, dy, text, kind);
  });
}

function goalChooser(goals, redraw) {
  const select = html("select", { id: "goal", "aria-label": "Goal" },
    goals.map((goal, index) => html("option", { selected: index === chosenGoal ? "" : null }, goal.name)));
  select.onchange = () => {
    chosenGoal = select.selectedIndex;
    redraw();
  };
  return select;
}

function netMap(view, room) {
  const { nodes, goals } = view;
  if (chosenGoal >= goals.length) chosenGoal = 0;
  const weights = nodes.map((node) => node.weights[chosenGoal]);
  const known = weights.filter((weight) => weight != null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const opacity = (index) => (weights[index] == null ? 0.08 : 0.22 + (0.78 * (weights[index] - low)) / (high - low || 1));
  const name = (index) => nodes[index].name ?? `node ${index}`;
  const flying = view.bots.filter((bot) => bot.target != null);
  return [
    note("Stronger colour leads to ", goals.length > 1 && !room.isOverlay ? goalChooser(goals, room.redraw) : goals[chosenGoal]?.name),
    mapOf(nodes.map((node) => node.position), "The flight network from above", 1 + 2 * room.enlarged, (at) => {
      const place = (index) => at(nodes[index].position);
      return [
        nodes.map((node, from) => node.links.map((to) => arrow(place(from), place(to), { class: "link", opacity: opacity(to) }))),
        nodes.map((node, index) => dot(place(index), 4, { class: "node", opacity: opacity(index) }, svg("title", {}, `${name(index)}: ${weights[index] ?? "no route"}`))),
        goals.map((goal) => dot(place(goal.node), 8, { class: "goal" })),
        nodes.map((node, index) => node.deaths > 0 && dot(place(index), 6, { class: "death" })),
        flying.map((bot) => dot(place(bot.target), 6, { class: "flyer" }, svg("title", {}, bot.name))),
        labels([
          ...goals.map((goal) => ({ point: place(goal.node), text: goal.name, kind: "" })),
          ...nodes.flatMap((node, index) => (node.deaths ? { point: place(index), text: `${node.deaths}/${node.attempts}`, kind: "red" } : [])),
          ...nodes.map((node, index) => ({ point: place(index), text: name(index), kind: "grey small" })),
        ], room),
      ];
    }),
    note("Red marks deaths per attempt, and gold where a bot is heading."),
  ];
}

// Racers at one point stand in a spiral around it.
function spread(points) {
  const taken = [];
  return points.map((point) => {
    let free = point;
    for (let step = 1; taken.some((other) => Math.hypot(other.x - free.x, other.y - free.y) < 2 * RACER_RADIUS); step++) {
      const [angle, distance] = [step * 2.4, RACER_RADIUS * Math.sqrt(step)];
      free = { x: point.x + distance * Math.cos(angle), y: point.y + distance * Math.sin(angle) };
    }
    taken.push(free);
    return free;
  });
}

function course(view) {
  const flying = view.racers.filter((racer) => racer.position).sort((a, b) => a.player.localeCompare(b.player));
  const stages = groupBy(view.gates, (gate) => gate.stage);
  const order = [...stages.keys()].sort((a, b) => a - b);
  const following = (gate) => stages.get(order[(order.indexOf(gate.stage) + 1) % order.length]);
  return mapOf([...view.gates, ...flying].map((each) => each.position), "The course from above", 1, (at, scale) => [
    view.gates.map((gate) => following(gate).map((next) => arrow(at(gate.position), at(next.position), { class: "leg" }))),
    view.gates.map((gate) => dot(at(gate.position), Math.max(gate.radius * scale, 3), { class: "gate" })),
    view.gates.map((gate) => label(at(gate.position), -21, gate.name)),
    spread(flying.map((racer) => at(racer.position))).map((point, index) =>
      coloured(dot(point, RACER_RADIUS, { class: "racer" }, svg("title", {}, flying[index].name)), flying[index].player)),
  ]);
}

const legend = (racers) =>
  html("p", { class: "legend" }, racers.map((racer) => html("span", {}, coloured(html("i", { class: "key" }), racer.player), racer.name)));

export const flight = (view, panel, room) => drawBlocks(panel, room, () => netMap(view, room));
export const race = (view, panel, room) => drawBlocks(panel, room, () => [course(view), legend(view.racers.slice(0, room.most))]);
