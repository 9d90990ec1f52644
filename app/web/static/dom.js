// Building elements. Text only ever becomes a text node, so no name can be taken for markup.

const UNSAFE = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g;
const COLOURED_GAMES = ["quake3", "openarena", "urbanterror"];
let hasColourCodes = false;

export function setGame(game) {
  hasColourCodes = COLOURED_GAMES.includes(game);
}

function shown(text) {
  return (hasColourCodes ? text.replace(/\^\d/g, "") : text).replace(UNSAFE, "\ufffd");
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child instanceof Node ? child : shown(String(child)));
  }
  return node;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const byId = (id) => document.getElementById(id);
export const note = (...text) => html("p", { class: "soft" }, text);
export const tag = (text, colour = "grey") => (text ? html("span", { class: `tag ${colour}` }, text) : null);
export const spaced = (name) => name?.replaceAll("_", " ");

export function clock(ms) {
  if (ms == null) return null;
  const seconds = Math.floor(ms / 1000);
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}:${two(seconds % 60)}` : `${Math.floor(minutes / 60)}:${two(minutes % 60)}:${two(seconds % 60)}`;
}

// `columns` maps each heading to a field or a function. A column with nothing in it is left out.
export function table(columns, rows, rowClass = () => null) {
  if (!rows.length) return null;
  const kept = Object.entries(columns)
    .map(([heading, field]) => [heading, rows.map((row) => (typeof field === "function" ? field(row) : row[field]))])
    .filter(([, cells]) => cells.some((cell) => cell != null))
    .map(([heading, cells]) => {
      const isNumber = cells.every((cell) => cell == null || typeof cell === "number");
      const hasDecimals = isNumber && cells.some((cell) => cell != null && !Number.isInteger(cell));
      return { heading, class: isNumber ? "number" : null, cells: hasDecimals ? cells.map((cell) => cell?.toFixed(2)) : cells };
    });
  return html("div", { class: "scroll" },
    html("table", {},
      html("thead", {}, html("tr", {}, kept.map((column) => html("th", { scope: "col", class: column.class }, column.heading)))),
      html("tbody", {}, rows.map((row, index) =>
        html("tr", { class: rowClass(row) }, kept.map((column) => html("td", { class: column.class }, column.cells[index])))))));
}

const OWN_COLOURS = new Map([["red", "red"], ["blue", "blue"], ["ct", "blue"], ["terrorist", "gold"], ["green", "green"], ["gold", "gold"]]);

// Each side's colour, which is the game's own where its name tells.
export function coloursOf(sides) {
  const own = (side) => OWN_COLOURS.get(side.toLowerCase());
  const spare = ["blue", "red", "green", "gold"].filter((colour) => !sides.some((side) => own(side) === colour));
  return new Map([...new Set(sides)].map((side) => [side, own(side) ?? spare.shift() ?? "grey"]));
}

// A name may be any text, `constructor` included.
export const lookUp = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);
