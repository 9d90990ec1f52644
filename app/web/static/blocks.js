// The lines and tables that the server describes for a view.

import { html, note } from "./dom.js";

const COLOURS = { good: "green", warning: "gold", bad: "red" };
// A browser chokes on the thousands of rows of a simulated field.
const MOST_ROWS = 256;
const PROSE_CHARS = 40;

const cell = (value) => (value?.text == null ? value : html("span", { class: `tag ${COLOURS[value.tone] ?? "grey"}` }, value.text));

function table({ title, columns, colours }, panelTitle) {
  // Tags under no heading go beside the row's name, which saves a narrow panel their columns.
  const name = columns.find((column) => column.heading === "Player" || column.heading === "Name");
  const tags = columns.filter((column) => name && !column.heading && column.cells.every((each) => typeof each !== "string"));
  const shown = columns.filter((column) => !tags.includes(column));
  const aligned = (column) => ({ class: column.numeric ? "number" : null });
  const styled = shown.map((column) => (column.cells.some((text) => text?.length > PROSE_CHARS) ? { class: "prose" } : aligned(column)));
  const cells = (column, row) => [column, ...(column === name ? tags : [])].map((each) => cell(each.cells[row]));
  return html("div", {},
    title && title !== panelTitle ? html("h3", {}, title) : null,
    html("div", { class: "scroll" }, html("table", {},
      html("thead", {}, html("tr", {}, shown.map((column) => html("th", { scope: "col", ...aligned(column) }, column.heading)))),
      html("tbody", {}, colours.slice(0, MOST_ROWS).map((colour, row) =>
        html("tr", { class: colour && `sided ${colour}` }, shown.map((column, index) => html("td", styled[index], cells(column, row)))))))),
    colours.length > MOST_ROWS && note(`And ${colours.length - MOST_ROWS} more.`));
}

const DRAWINGS = {
  table,
  text: ({ text, tone, label }) => html("p", { class: `tone-${tone}` }, label && `${label}: `, text),
  picture: ({ subject }) => html("div", { "data-picture": subject }),
  banner: ({ sides }) =>
    html("div", { class: "result" }, sides.map(([colour, name, points]) => html("div", { class: colour }, html("span", {}, name), html("b", {}, points)))),
};

// One element for each block.
export const drawBlocks = ({ title, blocks }) => blocks.map((block) => DRAWINGS[block.type](block, title));

// The elements of `drawBlocks`, with `draw(subject)` in the place of each picture.
export const withPictures = (elements, draw) => elements.map((each) => ("picture" in each.dataset ? draw(each.dataset.picture) : each));
