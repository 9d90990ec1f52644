// The lines and tables that the server describes for a view.

import { coloursOf, html, tag } from "./dom.js";

const COLOURS = { good: "green", warning: "gold", bad: "red" };

const cell = (value) => (value?.text == null ? value : tag(value.text, COLOURS[value.tone]));

function table({ title, columns, sides }, panelTitle, colours) {
  const aligned = (column) => ({ class: column.numeric ? "number" : null });
  return html("div", {},
    title && title !== panelTitle ? html("h3", {}, title) : null,
    html("div", { class: "scroll" }, html("table", {},
      html("thead", {}, html("tr", {}, columns.map((column) => html("th", { scope: "col", ...aligned(column) }, column.heading)))),
      html("tbody", {}, sides.map((side, row) =>
        html("tr", { class: side == null ? null : `sided ${colours.get(side)}` }, columns.map((column) => html("td", aligned(column), cell(column.cells[row])))))))));
}

// One element for each block.
export function drawBlocks({ title, blocks }) {
  const colours = coloursOf(blocks.flatMap((block) => block.sides ?? []).filter((side) => side != null));
  return blocks.map((block) => (block.type === "table" ? table(block, title, colours) : html("p", { class: `tone-${block.tone}` }, block.text)));
}
