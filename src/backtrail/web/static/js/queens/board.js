// A queens board: the player's own position, what each tool makes of it, and how a board is drawn.
// A position is { rows, fixed, blocked }: each column's row, and two lists of [row, column] squares.

import { among, shape } from "../dom.js";
import { begun, restored } from "../history.js";
import { everyTab, thisTab } from "../store.js";

const TEXTBOOK = { rows: [3, 2, 1, 4, 3, 2, 1, 2], fixed: [], blocked: [] };

const isPosition = (position) => [position?.rows, position?.fixed, position?.blocked].every(Array.isArray);
const without = (squares, row, column) => squares.filter(([r, c]) => r !== row || c !== column);

/** Each browser tab has a board of its own. A new tab starts from the last one that was changed. */
export function loadHistory() {
  const { earlier, later, ...now } = thisTab.load("queens") ?? everyTab.load("queens") ?? {};
  return restored({ now, earlier, later }, isPosition) ?? begun(TEXTBOOK);
}

export function saveHistory({ now, earlier, later }, store) {
  store.save("queens", { ...now, earlier, later });
}

export const isFixed = ({ fixed }, column) => fixed.some(([, c]) => c === column);

export const standsOnBlocked = ({ rows, blocked }) => blocked.some(([row, column]) => rows[column] === row);

export const moved = (position, row, column) => ({ ...position, rows: position.rows.with(column, row) });

export function fixToggled(position, row, column) {
  const others = position.fixed.filter(([, c]) => c !== column);
  if (among(position.fixed)(row, column)) return { ...position, fixed: others };
  const blocked = without(position.blocked, row, column);
  return { ...moved(position, row, column), fixed: [...others, [row, column]], blocked };
}

export function blockToggled(position, row, column) {
  const others = without(position.blocked, row, column);
  const blocked = others.length < position.blocked.length ? others : [...others, [row, column]];
  return { ...position, fixed: without(position.fixed, row, column), blocked };
}

/** Other rows. At the same size, blocked squares stay, and so do fixed queens who have not moved. */
export function withRows(position, rows) {
  if (rows.length !== position.rows.length) return { rows, fixed: [], blocked: [] };
  return { rows, fixed: position.fixed.filter(([row, column]) => rows[column] === row), blocked: position.blocked };
}

// Each key is a CSS class, and names a list of squares. The value is read aloud.
const ACCENTS = {
  fixed: "fixed",
  blocked: "blocked",
  best: "a best move",
  moved: "just moved",
  refused: "refused",
  lifted: "taken back",
  attacker: "attacks the refused square",
  emptied: "would have no row left",
};
const BEND = 0.45; // How far a line bows, roughly in squares, to pass over a queen.

/**
 * `rows` holds each column's row, or null. `attacks` are pairs of columns. `moves[row][column]`
 * is the pair count after that move. The rest are lists of squares, for any of the ACCENTS.
 */
export function drawBoard(grid, { rows, attacks = [], moves = null, ...squares }) {
  const n = rows.length;
  const tests = Object.keys(ACCENTS).map((name) => [name, among(squares[name])]);
  const attacked = new Set(attacks.flat());
  grid.draw(n, n, (row, column) => {
    const queen = rows[column] === row;
    const move = moves?.[row][column] ?? null;
    const accents = tests.filter(([, has]) => has(row, column)).map(([name]) => name);
    const words = [
      queen ? "queen" : "empty",
      queen && attacked.has(column) && "attacked",
      move !== null && `moving here leaves ${move}`,
      ...accents.map((name) => ACCENTS[name]),
    ];
    const classes = [(row + column) % 2 === 0 && "dark", queen && "queen", ...accents];
    return { text: move ?? "", label: words.filter(Boolean).join(", "), classes };
  });

  const lines = attacks.map(([left, right]) => line(rows, [rows[left], left], [rows[right], right]));
  const threats = (squares.attacker ?? []).map((attacker) => line(rows, attacker, squares.refused[0]));
  grid.node.querySelector(".attacks")?.remove();
  const overlay = { class: "attacks", viewBox: `0 0 ${n} ${n}`, "aria-hidden": "true" };
  grid.node.append(shape("svg", overlay, ...lines, ...threats));
}

/** Light the attack with this index, or none. */
export function lightAttack(grid, index) {
  grid.node.querySelectorAll(".attacks path").forEach((path, each) => path.classList.toggle("pointed", each === index));
}

/** It bows round any queens in between, so that pairs on one line do not hide each other. */
function line(rows, [row1, column1], [row2, column2]) {
  const [x1, y1, x2, y2] = [column1 + 0.5, rows.length - row1 - 0.5, column2 + 0.5, rows.length - row2 - 0.5];
  const slope = (row2 - row1) / (column2 - column1);
  const isBetween = (row, column) => column > column1 && column < column2 && row === row1 + slope * (column - column1);
  const passed = rows.filter(isBetween).length;
  const bow = passed ? (BEND * (Math.sqrt(passed) + 0.7)) / Math.hypot(x2 - x1, y2 - y1) : 0;
  const [x, y] = [(x1 + x2) / 2 + bow * (y2 - y1), (y1 + y2) / 2 - bow * (x2 - x1)];
  return shape("path", { d: `M${x1} ${y1}Q${x} ${y} ${x2} ${y2}` });
}
