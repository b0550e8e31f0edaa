// A Tentaizu board: as data, as a link, and as it is drawn.
// It is { rows, total }: strings in the symbols of the puzzle file, and a number or null.

import { among, plural } from "../dom.js";
import { same } from "../history.js";

export const isBoard = (board) =>
  Array.isArray(board?.rows) &&
  board.rows.length > 0 &&
  board.rows.every((row) => /^[0-8.?*x]+$/.test(row) && row.length === board.rows[0].length) &&
  (board.total === null || Number.isInteger(board.total));

export function withoutMarks({ rows, total }) {
  return { rows: rows.map((row) => row.replace(/[*x]/g, ".")), total };
}

export const hasMarks = ({ rows }) => /[*x]/.test(rows.join(""));

export const hasHints = ({ rows }) => /\d/.test(rows.join(""));

export const samePuzzle = (one, other) => same(withoutMarks(one), withoutMarks(other));

export const starsMarked = ({ rows }) => rows.join("").split("*").length - 1;

export const cellCount = ({ rows }) => rows.length * rows[0].length;

/** The board with `symbol` written in these [row, column] cells. */
export function written(board, cells, symbol) {
  const rows = board.rows.map((row) => [...row]);
  for (const [row, column] of cells) rows[row][column] = symbol;
  return { ...board, rows: rows.map((row) => row.join("")) };
}

/** The board with a step's stars and empty cells marked. */
export const decided = (board, { stars, empty }) => written(written(board, stars, "*"), empty, "x");

export function titleOf({ rows, total }) {
  return `${rows.length} × ${rows[0].length}, ${total === null ? "any number of stars" : plural(total, "star")}`;
}

export const progressOf = (board) => `${starsMarked(board)}${board.total === null ? "" : ` of ${board.total}`} marked`;

// A puzzle as a link: #tentaizu/v1/ROW-ROW-…/TOTAL, or v2 with a player's marks. Letters stand for
// the symbols, since chat programs turn dots into ellipses and stars into bold, and cut at a "?".

const LETTERS = { ".": "b", "?": "h", "*": "s" };
const SYMBOL_OF_LETTER = { b: ".", h: "?", s: "*" };

const spelled = (text, table) => [...text].map((character) => table[character] ?? character).join("");

export function toLink(board) {
  const version = hasMarks(board) ? "v2" : "v1";
  const rows = spelled(board.rows.join("-"), LETTERS);
  return `${location.origin}${location.pathname}#tentaizu/${version}/${rows}/${board.total ?? "any"}`;
}

/** The board in the first such link in a text, or null. What a sentence adds to a link is ignored. */
export function fromLink(text) {
  const [, version, rows, total] = text.match(/#tentaizu\/(v\d+)\/([^/\s]*)\/(any|\d{1,10})(?![0-9a-z])/i) ?? [];
  if (!["v1", "v2"].includes(version)) return null;
  const board = { rows: spelled(rows, SYMBOL_OF_LETTER).split("-"), total: total === "any" ? null : Number(total) };
  return isBoard(board) ? board : null;
}

// Each key of ACCENTS, and each symbol's first word, is a CSS class. The rest is read aloud.
const SYMBOLS = {
  ".": ["", "blank"],
  "?": ["hole", "no star here"],
  "*": ["star", "star"],
  x: ["empty", "marked empty"],
};
const ACCENTS = {
  wrong: "wrong",
  lit: "look here",
  fresh: "just decided",
  shared: "shared by both hints",
  supposed: "supposed",
  differs: "could go either way",
  toStar: "must hold a star",
  toEmpty: "must be empty",
};

/** `accents` holds a list of cells for any of the ACCENTS, and may hold the `odds` of each cell. */
export function drawBoard(grid, { rows }, accents = {}) {
  const tests = Object.keys(ACCENTS).map((name) => [name, among(accents[name])]);
  grid.draw(rows.length, rows[0].length, (row, column) => {
    const symbol = rows[row][column];
    const [kind, name] = SYMBOLS[symbol] ?? ["hint", `hint ${symbol}`];
    const names = tests.filter(([, has]) => has(row, column)).map(([accent]) => accent);
    const label = [name, ...names.map((accent) => ACCENTS[accent])].join(", ");
    if (symbol === "." && accents.odds) {
      const shade = accents.odds[row][column];
      const text = percent(shade);
      return { text, label: `${label}, ${text}% chance of a star`, classes: ["odds", ...names], shade };
    }
    return { text: kind === "hint" ? symbol : "", label, classes: [kind, ...names] };
  });
  const [first] = Object.keys(ACCENTS).flatMap((name) => accents[name] ?? []);
  if (first && !grid.node.contains(document.activeElement)) grid.reveal(first);
}

/** Only a certainty is shown as 0 or 100. */
function percent(chance) {
  if (chance > 0 && chance < 0.01) return "<1";
  if (chance < 1 && chance > 0.99) return ">99";
  return String(Math.round(chance * 100));
}
