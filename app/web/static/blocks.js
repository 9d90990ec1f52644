// The lines and tables that the server describes for a view.

import { coloursOf, html, note, tag } from "./dom.js";

const COLOURS = { good: "green", warning: "gold", bad: "red" };
// A browser chokes on the thousands of rows of a simulated field.
const MOST_ROWS = 256;
const PROSE_CHARS = 40;

const cell = (value) => (value?.text == null ? value : tag(value.text, COLOURS[value.tone]));

function table({ title, columns, sides }, panelTitle, colours) {
  const aligned = (column) => ({ class: column.numeric ? "number" : null });
  const styled = columns.map((column) => (column.cells.some((text) => text?.length > PROSE_CHARS) ? { class: "prose" } : aligned(column)));
  return html("div", {},
    title && title !== panelTitle ? html("h3", {}, title) : null,
    html("div", { class: "scroll" }, html("table", {},
      html("thead", {}, html("tr", {}, columns.map((column) => html("th", { scope: "col", ...aligned(column) }, column.heading)))),
      html("tbody", {}, sides.slice(0, MOST_ROWS).map((side, row) =>
        html("tr", { class: side == null ? null : `sided ${colours.get(side)}` }, columns.map((column, index) => html("td", styled[index], cell(column.cells[row])))))))),
    sides.length > MOST_ROWS && note(`And ${sides.length - MOST_ROWS} more.`));
}

// One element for each block.
export function drawBlocks({ title, blocks }) {
  const colours = coloursOf(blocks.flatMap((block) => block.sides ?? []).filter((side) => side != null));
  return blocks.map((block) => {
    if (block.type === "picture") return html("div", { "data-picture": block.subject });
    return block.type === "table" ? table(block, title, colours) : html("p", { class: `tone-${block.tone}` }, block.text);
  });
}

// The elements of `drawBlocks`, with `draw(subject)` in the place of each picture.
export const withPictures = (elements, draw) => elements.map((each) => ("picture" in each.dataset ? draw(each.dataset.picture) : each));
