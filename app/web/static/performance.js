// The performance score, and how it came to be there.

import { drawBlocks } from "./blocks.js";
import { clock, coloured, html, lookUp, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [440, 170, 34, 20];
const LINES = 8;
// Whether to draw a player, by account, where the reader has said so. Otherwise the leaders are drawn.
const choices = new Map();

function chartOf(chart, rows) {
  const lines = rows.map((row) => lookUp(chart.players, row.account)?.points ?? []);
  if (!lines.flat().length) return null;
  const thresholds = [rows[0].threshold_medium, rows[0].threshold_high];
  const totals = [...rows, ...lines.flat()].map((point) => point.total);
  const [low, high] = [Math.floor(Math.min(...totals) - 1), Math.ceil(Math.max(...totals) + 1)];
  const fromMs = Math.min(...lines.flat().map((point) => point.at_ms));
  const x = (ms) => LEFT + ((ms - fromMs) / (chart.to_ms - fromMs || 1)) * (WIDTH - LEFT - 6);
  const y = (total) => 8 + ((high - total) / (high - low || 1)) * (HEIGHT - BOTTOM - 16);
  const path = (points) => points.map((point, index) => {
    const joined = index > 0 && point.at_ms - points[index - 1].at_ms <= chart.every_ms;
    return `${joined ? "L" : "M"}${x(point.at_ms)} ${y(point.total)}h0`;
  });
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Each player's total over the last minutes" },
    [low, high].map((total) => svg("text", { x: LEFT - 5, y: y(total) + 4, "text-anchor": "end" }, total)),
    thresholds.map((total, index) => low <= total && total <= high && [
      svg("line", { class: "rule", x1: LEFT, x2: WIDTH, y1: y(total), y2: y(total) }),
      svg("text", { class: "label grey", x: LEFT + 4, y: y(total) + 14 }, `rating ${index + 2} from ${total}`),
    ]),
    lines.map((points, index) =>
      coloured(svg("path", { class: "series", d: path(points).join("") }, svg("title", {}, rows[index].name)), rows[index].account)),
    svg("text", { x: LEFT, y: HEIGHT - 4 }, clock(fromMs)),
    svg("text", { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, clock(chart.to_ms)));
}

function chooser(row, isDrawn, redraw) {
  const button = html("button", { id: `line-${row.account}`, "aria-pressed": isDrawn }, coloured(html("i", { class: "key" }), row.account), row.name);
  button.onclick = () => {
    choices.set(row.account, !isDrawn);
    redraw();
  };
  return button;
}

export function performance({ players, chart }, panel, room) {
  const all = Object.entries(players).map(([account, row]) => ({ ...row, account })).sort((a, b) => a.name.localeCompare(b.name));
  const running = all.filter((row) => !row.over);
  const leaders = [...(running.length ? running : all)].sort((a, b) => b.total - a.total).slice(0, LINES);
  const drawn = all.filter((row) => choices.get(row.account) ?? leaders.includes(row));
  const charted = all.filter((row) => drawn.includes(row) || lookUp(chart?.players, row.account));
  const keys = room.isOverlay
    ? drawn.map((row) => html("span", {}, coloured(html("i", { class: "key" }), row.account), row.name))
    : charted.map((row) => chooser(row, drawn.includes(row), room.redraw));
  const legend = html("p", { class: "legend", role: "group", "aria-label": "The players in the chart" }, keys);
  return [chart && [chartOf(chart, drawn), legend], drawBlocks(panel, room)];
}
