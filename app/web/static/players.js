// The panels that are tables of players.

import { coloursOf, html, lookUp, note, table, tag } from "./dom.js";

const banner = (sides) =>
  html("div", { class: "result" }, sides.map(([colour, name, figure]) => html("div", { class: colour }, html("span", {}, name), html("b", {}, figure))));
const player = (row) => [row.name, row.bot ? tag("bot") : null, row.left ? tag("left") : null];

export function scoreboard(view) {
  const score = view.score ?? view.server_score ?? {};
  const colours = coloursOf([...Object.keys(score), ...view.players.map((row) => row.team).filter(Boolean)]);
  const name = (side) => lookUp(view.team_names, side) ?? (view.mode === "fight" && side ? `Side ${side}` : side);
  const holder = (winner) => view.players.find((row) => row.account === winner)?.name ?? name(winner);
  const played = view.complete ? (view.winner ? `won by ${holder(view.winner)}` : "over") : view.warmup ? "warm-up" : "running";
  const state = view.ruling ? (view.ruling.void ? "ruled void" : `awarded to ${holder(view.ruling.winner)} by a ruling`) : played;
  const differs = view.score && Object.entries(view.server_score ?? {}).some(([side, points]) => view.score[side] !== points);
  return [
    note([`Match ${view.number}`, view.map, view.mode].filter(Boolean).join(", "), `: ${state}`),
    banner(Object.entries(score).map(([side, points]) => [colours.get(side), name(side), points])),
    differs ? html("p", { class: "warning" }, "The server says ", Object.entries(view.server_score).map((side) => side.join(" ")).join(", ")) : null,
    table({
      Player: (row) => html("span", { class: "side", title: name(row.team) }, player(row)),
      Team: (row) => (Object.hasOwn(score, row.team) ? null : name(row.team)),
      Score: "score", Kills: "kills", Deaths: "deaths", Assists: "assists", Damage: "damage", HS: "headshots",
    }, view.players, (row) => colours.get(row.team)),
  ];
}

export function rotation(view, redraw, [fight, ...rest]) {
  const names = (accounts) => accounts.map((account) => view.standings[account].name).join(" and ");
  return [fight, view.fight && banner(view.fight.map((side, index) => [["blue", "red"][index], names(side), null])), rest];
}
