// SkyNet from above: X runs right and Y down, as in UnrealEd's top view.

import { withPictures } from "./blocks.js";
import { html, note, svg } from "./dom.js";

const WIDTH = 560;
const TALLEST = 380;
const MARGIN = 34;
let chosenGoal = 0;

function mapOf(positions, label, draw) {
  const [xs, ys] = [0, 1].map((axis) => positions.map((position) => position[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [wide, deep] = [Math.max(...xs) - left || 1, Math.max(...ys) - top || 1];
  const scale = Math.min((WIDTH - 2 * MARGIN) / wide, TALLEST / deep);
  const at = ([x, y]) => ({ x: (WIDTH - wide * scale) / 2 + (x - left) * scale, y: MARGIN + (y - top) * scale });
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${deep * scale + 2 * MARGIN}`, role: "img", "aria-label": label }, draw(at, scale));
}

const dot = ({ x, y }, r, attributes, ...children) => svg("circle", { cx: x, cy: y, r, ...attributes }, children);
const line = (from, to, attributes) => svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, ...attributes });
const label = ({ x, y }, dy, text, kind = "") => svg("text", { x, y: y + dy, class: `label ${kind}`, "text-anchor": "middle" }, text);

function goalChooser(goals, redraw) {
  const select = html("select", { id: "goal", "aria-label": "Goal" },
    goals.map((goal, index) => html("option", { selected: index === chosenGoal ? "" : null }, goal.name)));
  select.onchange = () => {
    chosenGoal = select.selectedIndex;
    redraw();
  };
  return select;
}

function netMap(view, redraw) {
  const { nodes, goals } = view;
  if (chosenGoal >= goals.length) chosenGoal = 0;
  const weights = nodes.map((node) => node.weights[chosenGoal]);
  const known = weights.filter((weight) => weight != null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const opacity = (index) => (weights[index] == null ? 0.08 : 0.22 + (0.78 * (weights[index] - low)) / (high - low || 1));
  const name = (index) => nodes[index].name ?? `node ${index}`;
  const flying = view.bots.filter((bot) => bot.target != null);
  return [
    note("Stronger colour leads to ", goals.length > 1 ? goalChooser(goals, redraw) : goals[0]?.name),
    mapOf(nodes.map((node) => node.position), "The flight network from above", (at) => {
      const place = (index) => at(nodes[index].position);
      return [
        nodes.map((node, from) => node.links.map((to) => line(place(from), place(to), { class: "link", opacity: opacity(to) }))),
        nodes.map((node, index) => dot(place(index), 4, { class: "node", opacity: opacity(index) }, svg("title", {}, `${name(index)}: ${weights[index] ?? "no route"}`))),
        goals.map((goal) => [dot(place(goal.node), 9, { class: "goal" }), label(place(goal.node), -14, goal.name)]),
        nodes.map((node, index) => node.deaths > 0 && [dot(place(index), 6, { class: "death" }), label(place(index), 19, `${node.deaths}/${node.attempts}`, "red")]),
        flying.map((bot) => dot(place(bot.target), 6, { class: "flyer" }, svg("title", {}, bot.name))),
      ];
    }),
    note("Red marks deaths per attempt, and gold where a bot is heading."),
  ];
}

const colourOf = (view, racer) => `series${view.racers.indexOf(racer) % 8}`;

function course(view) {
  const flying = view.racers.filter((racer) => racer.position);
  const stages = Map.groupBy(view.gates, (gate) => gate.stage);
  const order = [...stages.keys()].sort((a, b) => a - b);
  const following = (gate) => stages.get(order[(order.indexOf(gate.stage) + 1) % order.length]);
  return mapOf(view.gates.map((gate) => gate.position), "The course from above", (at, scale) => [
    view.gates.map((gate) => following(gate).map((next) => line(at(gate.position), at(next.position), { class: "rule" }))),
    view.gates.map((gate) => [dot(at(gate.position), Math.max(gate.radius * scale, 3), { class: "gate" }), label(at(gate.position), -14, gate.name)]),
    flying.map((racer) => dot(at(racer.position), 5, { class: `racer ${colourOf(view, racer)}` }, svg("title", {}, racer.name))),
  ]);
}

const legend = (view) => note(view.racers.map((racer) => [html("i", { class: `key ${colourOf(view, racer)}` }), racer.name, " "]));

export const flight = (view, redraw, blocks) => withPictures(blocks, () => netMap(view, redraw));
export const race = (view, redraw, blocks) => withPictures(blocks, () => [course(view), legend(view)]);
