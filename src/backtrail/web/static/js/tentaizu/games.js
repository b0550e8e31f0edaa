// The player's games, and which of them this browser tab has open.
//
// A game is { id, origin, mode, used, history }, and is saved under a key of its own. It is read
// afresh each time, so a tab never writes an old copy over another tab's moves. It may also
// hold the board with which it was `solved`, and when it was `removed`. A removed game can be
// brought back, until the browser needs its room.

import { randomName } from "../dom.js";
import { begun, changed, restored, same } from "../history.js";
import { everyTab, thisTab } from "../store.js";
import { isBoard, samePuzzle, withoutMarks } from "./board.js";

const KEY = "tentaizu-game.";
const CLASSIC = {
  rows: ["1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1"],
  total: 10,
};

/** It sends a "change" event when this browser tab changes a game. */
export class Games extends EventTarget {
  #unsaved = new Map(); // What the browser would not store lasts until the page is closed.
  #lastSeen = null; // The open game, in case its storage is cleared.

  constructor() {
    super();
    const open = this.#migrate() ?? this.#read(thisTab.load("tentaizu-open"));
    this.#turnTo(open && !open.removed ? open : this.#lastUsed());
  }

  /** The open game. */
  get game() {
    return (this.#lastSeen = this.#read(this.#lastSeen.id) ?? this.#lastSeen);
  }

  get board() {
    return this.game.history.now;
  }

  get isSaved() {
    return !this.#unsaved.has(this.#lastSeen.id);
  }

  /** The games that are in play, the last used first. */
  get all() {
    return this.#stored().filter(({ removed }) => !removed).sort((one, other) => other.used - one.used);
  }

  /** The games that were removed, the last one first. */
  get removed() {
    return this.#stored().filter(({ removed }) => removed).sort((one, other) => other.removed - one.removed);
  }

  update(changes) {
    this.#write({ ...this.game, ...changes, used: Date.now(), removed: undefined });
  }

  noteSolved(board) {
    if (!same(board, this.game.solved)) this.update({ solved: board });
  }

  /** Turn to a game, and bring it back if it was removed. */
  open(game) {
    this.#turnTo(game);
    this.update({});
  }

  /** Keep a new game, without turning to it. */
  add({ rows, total }, origin, mode = "play") {
    return this.#write({ id: randomName(), origin, mode, used: Date.now(), history: begun({ rows, total }) });
  }

  /** Every game of this board's puzzle, whatever its marks. */
  ofPuzzle(board) {
    return this.all.filter(({ history }) => samePuzzle(history.now, board));
  }

  remove(game) {
    this.#write({ ...(this.#read(game.id) ?? game), removed: Date.now() });
    if (game.id === this.#lastSeen.id) this.#turnTo(this.#lastUsed());
  }

  #stored() {
    const ids = new Set([...everyTab.namesAfter(KEY), ...this.#unsaved.keys()]);
    return [...ids].map((id) => this.#read(id)).filter(Boolean);
  }

  #lastUsed() {
    return this.all[0] ?? this.add(CLASSIC, "The course’s puzzle");
  }

  #turnTo(game) {
    this.#lastSeen = game;
    thisTab.save("tentaizu-open", game.id);
  }

  #read(id) {
    const saved = this.#unsaved.get(id) ?? everyTab.load(KEY + id);
    const history = restored(saved?.history, isBoard);
    return history && { ...saved, id, history };
  }

  #write(game) {
    this.#unsaved.delete(game.id);
    while (!everyTab.save(KEY + game.id, game)) {
      const oldest = this.removed.findLast(({ id }) => !this.#unsaved.has(id));
      const loser = oldest ?? game;
      this.#unsaved.set(loser.id, loser);
      if (!oldest) break;
      everyTab.remove(KEY + oldest.id);
    }
    queueMicrotask(() => this.dispatchEvent(new Event("change")));
    return game;
  }

  /** Take over the single game of storage 1, and return the one that was in play. */
  #migrate() {
    const histories = splitIntoHistories(everyTab.load("tentaizu"));
    const games = histories.map((history, index) => {
      const age = histories.length - 1 - index;
      const mode = (age === 0 && everyTab.load("tentaizu-mode")) || "play";
      return this.#write({ id: randomName(), origin: "An earlier game", mode, used: Date.now() - age, history });
    });
    if (games.length && this.#unsaved.size === 0) {
      everyTab.remove("tentaizu");
      everyTab.remove("tentaizu-mode");
    }
    return games.at(-1);
  }
}

// Storage 1 held one game: { board, earlier }, one undo list through every puzzle played.

/** One history for each puzzle, oldest first. Together they hold every board that was saved. */
function splitIntoHistories(saved) {
  const earlier = Array.isArray(saved?.earlier) ? saved.earlier : [];
  const histories = [];
  for (const board of [...earlier, saved?.board].filter(isBoard)) {
    const last = histories.at(-1);
    histories.push(last && isOneMove(last.now, board) ? changed(histories.pop(), board) : begun(board));
  }
  return histories;
}

/** A move changes marks, one hint or the total. Anything more was another puzzle. */
function isOneMove(before, after) {
  if (before.rows.length !== after.rows.length || before.rows[0].length !== after.rows[0].length) return false;
  const [old, cells] = [before, after].map((board) => [...withoutMarks(board).rows.join(""), board.total]);
  return cells.filter((cell, index) => cell !== old[index]).length <= 1;
}
