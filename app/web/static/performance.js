// The performance score, and how it came to be there.

import { clock, html, lookUp, note, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [560, 200, 34, 20];
const LINES = 8;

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
    lines.map((points, index) => svg("path", { class: `series series${index}`, d: path(points).join("") }, svg("title", {}, rows[index].name))),
    svg("text", { x: LEFT, y: HEIGHT - 4 }, clock(fromMs)),
    svg("text", { x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, clock(chart.to_ms)));
}

export function performance({ players, chart }, redraw, blocks) {
  const all = Object.entries(players).map(([account, row]) => ({ ...row, account }));
  const running = all.filter((row) => !row.over);
  const drawn = (running.length ? running : all).sort((a, b) => b.total - a.total).slice(0, LINES);
  const picture = chart && chartOf(chart, drawn);
  const legend = note(drawn.map((row, index) => [html("span", { class: "legend" }, html("i", { class: `key series${index}` }), row.name), " "]));
  return [picture && [picture, legend], blocks];
}
