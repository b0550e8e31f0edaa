// The board being played or typed, with its undo history. Each change is saved.
// A board is { rows, total }: strings in the symbols of the puzzle file, and a number or null.

import { load, save } from "../store.js";

const MOST_UNDOS = 200;

export function withoutMarks({ rows, total }) {
  return { rows: rows.map((row) => row.replace(/[*x]/g, ".")), total };
}

export const starsMarked = ({ rows }) => rows.join("").split("*").length - 1;

export const isBoard = (board) =>
  Array.isArray(board?.rows) &&
  board.rows.length > 0 &&
  board.rows.every((row) => /^[0-8.?*x]+$/.test(row) && row.length === board.rows[0].length) &&
  (board.total === null || Number.isInteger(board.total));

export class Game {
  board = null;
  #earlier = [];

  constructor() {
    const saved = load("tentaizu");
    if (!isBoard(saved?.board)) return;
    this.board = saved.board;
    if (Array.isArray(saved.earlier)) this.#earlier = saved.earlier.filter(isBoard);
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  /** Even a new puzzle can be undone, so that no slip loses a game. */
  change({ rows, total }) {
    const board = { rows, total };
    if (JSON.stringify(board) === JSON.stringify(this.board)) return;
    if (this.board) this.#earlier = [...this.#earlier, this.board].slice(-MOST_UNDOS);
    this.#keep(board);
  }

  undo() {
    if (this.canUndo) this.#keep(this.#earlier.pop());
  }

  #keep(board) {
    this.board = board;
    save("tentaizu", { board, earlier: this.#earlier });
  }
}

/** The board with `symbol` written in these [row, column] cells. */
export function written(board, cells, symbol) {
  const rows = board.rows.map((row) => [...row]);
  for (const [row, column] of cells) rows[row][column] = symbol;
  return { ...board, rows: rows.map((row) => row.join("")) };
}

/** The board with a step's stars and empty cells marked. */
export const decided = (board, { stars, empty }) => written(written(board, stars, "*"), empty, "x");
