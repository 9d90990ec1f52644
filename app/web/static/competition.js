// The brackets and rounds of competitions.

import { drawBlocks } from "./blocks.js";
import { groupBy, html, spaced } from "./dom.js";

// The width of a round's column at an overlay's smallest text.
const COLUMN_PX = 175;

const isOpen = (game) => game.status === "open";

function origin(source) {
  if (!source) return "bye";
  if (source.winner_of != null) return `winner of game ${source.winner_of}`;
  if (source.loser_of != null) return `loser of game ${source.loser_of}`;
  return source.group ? `group ${source.group}, place ${source.place}` : "to be decided";
}

// A series that is being played has no score yet, but it has legs.
function scoreOf(game) {
  if (game.score || game.winner != null || !game.legs?.length) return game.score;
  return game.sides.map((side) => game.legs.filter((leg) => leg.winner === side).length);
}

function card(game) {
  const remarks = [
    `Game ${game.game}`,
    game.group && `group ${game.group}`,
    game.best_of > 1 && `best of ${game.best_of}`,
    game.if_needed && "if needed",
    game.forfeit && "forfeit",
    game.corrected && "corrected",
    game.status === "played" && game.winner == null && !game.forfeit && "draw",
  ];
  const side = (index) => {
    const name = game.sides ? game.sides[index] : game.from[index]?.entrant;
    const won = name != null && name === game.winner;
    return html("div", { class: won ? "won" : name == null ? "soft" : null },
      html("span", {}, name ?? (game.sides ? "bye" : origin(game.from[index]))), html("b", {}, scoreOf(game)?.[index] ?? (won ? "✓" : null)));
  };
  return html("li", { class: `game ${game.status ?? "upcoming"}` }, html("small", {}, remarks.filter(Boolean).join(", ")), side(0), side(1));
}

// The games being played come first, then a bracket's final, and then the rounds nearest to the present one.
function byImportance(games) {
  const lastRound = games.reduce((last, game) => Math.max(last, game.if_needed && !game.sides ? 0 : game.round), 0);
  const present = games.filter(isOpen).reduce((first, game) => Math.min(first, game.round), lastRound);
  const rank = (game) => {
    if (isOpen(game)) return -2;
    return game.bracket && game.round === lastRound ? -1 : Math.abs(game.round - present - 0.25);
  };
  return [...games].sort((a, b) => rank(a) - rank(b) || a.round - b.round);
}

// The games being played, and a final beside them, give way much later than the rows of a table.
function mostImportant(games, room) {
  const most = Math.max(room.most, Math.min(games.filter(isOpen).length + 1, 6 * room.most));
  return room.take(byImportance(games), "games", most);
}

function rounds(view, games, kind) {
  const names = new Map(view.rounds.map((round) => [round.round, round.name]));
  const columns = [...groupBy(games, (game) => game.round)].sort(([a], [b]) => a - b);
  return html("div", { class: `rounds ${kind}` }, columns.map(([round, own]) =>
    html("div", { "data-present": own.some(isOpen) ? round : null },
      html("h4", {}, names.get(round)), html("ol", {}, own.sort((a, b) => a.position - b.position).map(card)))));
}

function allRounds(view, room) {
  const all = [...view.games, ...view.upcoming];
  const kept = new Set(mostImportant(all, room));
  const parts = groupBy(all.filter((game) => kept.has(game)), (game) => game.bracket);
  return [...parts].map(([part, games]) => [
    parts.size > 1 && html("h3", { class: "soft" }, spaced(part ?? "groups")),
    rounds(view, games, part ? "scroll bracket" : "scroll"),
  ]);
}

// An audience cannot scroll. It gets a league's present round, or a bracket, which wraps in a narrow frame.
function presentRounds(view, room) {
  const all = [...view.games, ...view.upcoming].filter((game) => game.status !== "bye");
  const widths = [...groupBy(all, (game) => game.bracket).values()].map((games) => new Set(games.map((game) => game.round)).size);
  if (all.every((game) => game.bracket) && Math.max(...widths) * COLUMN_PX <= innerWidth) return allRounds(view, room);
  const present = new Set(all.filter(isOpen).map((game) => game.round));
  const shown = all.filter((game) => game.bracket || present.has(game.round));
  return rounds(view, mostImportant(shown, room), "wrapped");
}

// The blocks of one competition, from its headline to its standings. The cards say what is to play.
function blocksOf(name, blocks) {
  const pictureAt = blocks.findIndex((block) => block.subject === name);
  const start = blocks.findLastIndex((block, index) => index < pictureAt && block.type === "text");
  const end = blocks.findIndex((block, index) => index > pictureAt && block.title !== "Standings");
  return blocks.slice(start, end < 0 ? undefined : end);
}

export function competition(views, panel, room) {
  if (!room.isOverlay) return drawBlocks(panel, room, (name) => allRounds(views[name], room));
  const names = panel.blocks.flatMap((block) => block.subject ?? []);
  const name = names.find((each) => views[each].open.length) ?? names[0];
  return drawBlocks({ ...panel, blocks: blocksOf(name, panel.blocks) }, room, () => presentRounds(views[name], room));
}
