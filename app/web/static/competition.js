// The brackets and rounds of competitions.

import { withPictures } from "./blocks.js";
import { html, note, spaced } from "./dom.js";

// A browser chokes on the thousands of games of a simulated field.
const MOST_GAMES = 260;

function origin(source) {
  if (!source) return "bye";
  if (source.winner_of != null) return `winner of game ${source.winner_of}`;
  if (source.loser_of != null) return `loser of game ${source.loser_of}`;
  return source.group ? `group ${source.group}, place ${source.place}` : "to be decided";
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
      html("span", {}, name ?? (game.sides ? "bye" : origin(game.from[index]))), html("b", {}, game.score?.[index] ?? (won ? "✓" : null)));
  };
  return html("li", { class: `game ${game.status ?? "upcoming"}` }, html("small", {}, remarks.filter(Boolean).join(", ")), side(0), side(1));
}

function rounds(view, games, isBracket) {
  const names = new Map(view.rounds.map((round) => [round.round, round.name]));
  const columns = [...Map.groupBy(games, (game) => game.round)].sort(([a], [b]) => a - b);
  let left = MOST_GAMES;
  const latest = columns.toReversed().filter(([, own]) => (left -= own.length) >= 0).reverse();
  return [
    latest.length < columns.length ? note("Earlier rounds are too large to draw here.") : null,
    html("div", { class: `scroll rounds${isBracket ? " bracket" : ""}`, tabindex: 0 }, latest.map(([round, own]) =>
      html("div", {}, html("h4", {}, names.get(round)), html("ol", {}, own.sort((a, b) => a.position - b.position).map(card))))),
  ];
}

function allRounds(view) {
  const parts = Map.groupBy([...view.games, ...view.upcoming], (game) => game.bracket);
  return [...parts].map(([part, games]) => [parts.size > 1 ? html("h3", { class: "soft" }, spaced(part ?? "groups")) : null, rounds(view, games, part != null)]);
}

export const competition = (views, redraw, blocks) => withPictures(blocks, (name) => allRounds(views[name]));
