// Brackets, rounds and tables.

import { html, note, spaced, table, tag } from "./dom.js";

// A browser chokes on the thousands of games of a simulated field.
const MOST_GAMES = 260;
const MOST_ROWS = 64;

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

function standings(rows) {
  const status = (row) => tag(row.status, row.status === "qualified" ? "green" : "grey");
  const columns = {
    Place: "place", Entrant: (row) => [row.entrant, status(row)], Played: "played", Wins: "wins",
    Draws: (row) => row.draws || null, Losses: "losses", Points: "points", Prize: (row) => row.prize || null,
  };
  return [table(columns, rows.slice(0, MOST_ROWS)), rows.length > MOST_ROWS ? note(`And ${rows.length - MOST_ROWS} more.`) : null];
}

function one(name, view) {
  const parts = Map.groupBy([...view.games, ...view.upcoming], (game) => game.bracket);
  const state = view.over ? "over" : view.started ? "running" : "not started";
  return [
    html("h3", {}, name, tag(spaced(view.format)), tag(state, view.over ? "grey" : "green")),
    [...parts].map(([part, games]) => [parts.size > 1 ? html("h3", { class: "soft" }, spaced(part ?? "groups")) : null, rounds(view, games, part != null)]),
    view.corrections.slice(-5).map((each) => html("p", { class: "warning" },
      `Game ${each.game} was corrected`, each.by && ` by ${each.by}`, 
      each.voided.length > 0 && `, which voided ${each.voided.length > 1 ? "games" : "game"} ${each.voided.join(", ")}`, each.reason ? `: ${each.reason}` : ".")),
    view.groups.map((group) => [html("h4", {}, `Group ${group.group}`), standings(group.standings)]),
    view.started ? standings(view.standings) : table({ Seed: "seed", Entrant: "entrant" }, view.entrants.slice(0, MOST_ROWS)),
  ];
}

export const competition = (view) => Object.entries(view).map(([name, each]) => one(name, each));
