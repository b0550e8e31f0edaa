// The Queens stage, which shows either the player's board or a step of a replay.

import { button, byId, plural } from "../dom.js";
import { Grid } from "../grid.js";
import { StatusLine } from "../status-line.js";
import { drawBoard, lightAttack } from "./board.js";

const WAIT_MILLISECONDS = 100;

export const stage = byId("queens-stage");
export const statusLine = new StatusLine(byId("queens-status"));
export const grid = new Grid(byId("queens-board"), { upward: true });
export const wantsTable = () => byId("queens-moves").ariaPressed === "true";

let timer = null;

/** Draw a board whose pairs are still being counted, unless `draw` comes first. So nothing blinks. */
export function drawSoon(board) {
  clearTimeout(timer);
  timer = setTimeout(draw, grid.node.isConnected ? WAIT_MILLISECONDS : 0, board);
}

/** `board` is what `drawBoard` takes, with its number of `pairs` and any `names` of them. */
export function draw(board) {
  clearTimeout(timer);
  const { rows, pairs, attacks = [], names = [] } = board;
  const placed = rows.filter((row) => row !== null).length;
  const queens = plural(rows.length, "queen");
  const state = rows.map((row) => (row === null ? "·" : row + 1)).join(rows.length < 10 ? "" : " ");
  const counted = pairs === undefined ? queens : `${queens}, ${plural(pairs, "attacking pair")}`;
  byId("queens-title").textContent = placed < rows.length ? `${placed} of ${queens} placed` : counted;
  byId("queens-state").textContent = `State ${state}`;
  byId("queens-pairs").replaceChildren(...names.map((name, index) => pairButton(name, attacks[index], index)));
  drawBoard(grid, board);
}

/** The list is one tab stop, with arrow keys inside. */
function pairButton(name, [left, right], index) {
  const light = () => lightAttack(grid, index);
  const columns = `${left + 1}–${right + 1}`;
  const node = button(columns, light, { title: name, "aria-label": `${columns}: ${name}`, tabindex: index ? -1 : 0 });
  node.addEventListener("keydown", ({ key }) => ({ ArrowLeft: node.previousSibling, ArrowRight: node.nextSibling })[key]?.focus());
  for (const type of ["pointerenter", "focus"]) node.addEventListener(type, light);
  for (const type of ["mouseleave", "blur"]) node.addEventListener(type, () => lightAttack(grid, null));
  return node;
}

/** The table of moves in an attack report, as `drawBoard` takes it. Only a move that helps is boxed. */
export const tableOf = ({ moves, best, best_pairs, pairs }) => ({ moves, best: best_pairs < pairs ? best : [] });

export function describeTable({ pairs, best_pairs }) {
  const table = "Each square gives the pairs left if its column’s queen moves there.";
  if (best_pairs === null) return "No queen is free to move.";
  if (best_pairs < pairs) return `${table} The best moves, boxed, leave ${best_pairs}.`;
  const rest = best_pairs === pairs ? "the best are sideways moves" : "every move makes it worse";
  return `${table} This is a local optimum: ${rest}.`;
}
