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
export const spaced = (name) => name?.replaceAll("_", " ");

export function clock(ms) {
  if (ms == null) return null;
  const seconds = Math.floor(ms / 1000);
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}:${two(seconds % 60)}` : `${Math.floor(minutes / 60)}:${two(minutes % 60)}:${two(seconds % 60)}`;
}

// A name may be any text, `constructor` included.
export const lookUp = (object, key) => (object && Object.hasOwn(object, key) ? object[key] : undefined);

export const replayLink = (session, moment = {}) => `?${new URLSearchParams({ session, ...moment })}`;

// As `Map.groupBy`, which the browser in OBS 30 lacks.
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const HUES = [215, 20, 145, 280, 48, 335, 185, 95];
const colours = new Map();

// A player keeps one colour for as long as the page is open, in every picture.
export function coloured(node, account) {
  if (!colours.has(account)) {
    const lap = Math.floor(colours.size / HUES.length);
    colours.set(account, `hsl(${HUES[colours.size % HUES.length] + 17 * lap} 70% ${[48, 66, 36][lap % 3]}%)`);
  }
  node.style.setProperty("--series", colours.get(account));
  return node;
}
