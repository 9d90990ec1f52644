// The lines and tables that the server describes for a view.

import { groupBy, html } from "./dom.js";

const COLOURS = { good: "green", warning: "gold", bad: "red" };
const NAME_HEADINGS = ["Player", "Name", "Entrant", "Racer", "Bot", "Hero"];
const EXPLANATION_HEADINGS = ["Why", "Modifiers"];
const PROSE_CHARS = 40;

const cell = (value) => (value?.text == null ? value : html("span", { class: `tag ${COLOURS[value.tone] ?? "grey"}` }, value.text));

// The numbers of the rows that there is room for. Each team keeps its first ones.
function keptRows(colours, room) {
  const teams = [...groupBy(colours.keys(), (row) => colours[row]).values()];
  const inTurns = teams.flatMap((rows) => rows.map((row, place) => ({ row, place }))).sort((a, b) => a.place - b.place);
  return room.take(inTurns, "rows").map(({ row }) => row).sort((a, b) => a - b);
}

function table({ title, columns, colours }, panelTitle, room) {
  // To save a narrow panel their columns, tags go beside the row's name, and an explanation goes below the row.
  const name = columns.find((column) => NAME_HEADINGS.includes(column.heading));
  const tags = columns.filter((column) => name && !column.heading && column.cells.every((each) => typeof each !== "string"));
  const below = name && !room.enlarged && columns.find((column) => EXPLANATION_HEADINGS.includes(column.heading));
  const shown = columns.filter((column) => !tags.includes(column) && column !== below);
  const kinds = shown.map((column) => {
    if (column === name) return "name";
    if (column.numeric) return "number";
    return column.cells.some((text) => text?.length > PROSE_CHARS) ? "prose" : null;
  });
  const cells = (column, row) => {
    if (column !== name) return cell(column.cells[row]);
    return [html("span", {}, cell(name.cells[row])), tags.map((tag) => tag.cells[row] && cell(tag.cells[row]))];
  };
  const rows = (row) => [
    html("tr", { class: colours[row] && `sided ${colours[row]}` }, shown.map((column, index) => html("td", { class: kinds[index] }, cells(column, row)))),
    below && below.cells[row] && html("tr", { class: "below" }, html("td", { class: "prose", colspan: shown.length }, below.cells[row])),
  ];
  return html("div", { class: colours.some(Boolean) ? "of-sides" : null },
    title && title !== panelTitle ? html("h3", {}, title) : null,
    html("div", { class: "scroll" }, html("table", {},
      html("thead", {}, html("tr", {}, shown.map((column, index) => html("th", { scope: "col", class: kinds[index] }, column.heading)))),
      html("tbody", {}, keptRows(colours, room).map(rows)))));
}

const DRAWINGS = {
  table,
  text: ({ text, tone, label }) => html("p", { class: `tone-${tone}` }, label && `${label}: `, text),
  banner: ({ sides }) =>
    html("div", { class: "result" }, sides.map(([colour, name, points]) => html("div", { class: colour }, html("span", {}, name), html("b", {}, points)))),
};

// One element for each block, with `draw(subject)` in the place of each picture.
export const drawBlocks = ({ title, blocks }, room, draw = () => null) =>
  blocks.map((block) => (block.type === "picture" ? draw(block.subject) : DRAWINGS[block.type](block, title, room)));
