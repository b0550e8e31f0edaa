// An arrangement of tiles: how it changes, how it is drawn, and how a user picks from it.
// It is a list of { tile, cell, turns, mirrored }, never changed in place. As in the library, a
// tile is mirrored first, and then turned `turns` times anticlockwise.

import { cellName, element } from "../dom.js";
import { same } from "../history.js";
import { corners, pathOf } from "./viewer.js";

const quarter = (turns) => ((turns % 4) + 4) % 4;
const changedAt = (tiles, cell, change) =>
  tiles.map((each) => (same(each.cell, cell) ? { ...each, ...change(each) } : each));

export const tileAt = (tiles, cell) => tiles.find((each) => same(each.cell, cell));

/** Either cell may be a hole. */
export function swapped(tiles, one, other) {
  const partners = new Map([[String(one), other], [String(other), one]]);
  return tiles.map((each) => {
    const cell = partners.get(String(each.cell));
    return cell ? { ...each, cell } : each;
  });
}

export const turned = (tiles, cell, by) => changedAt(tiles, cell, ({ turns }) => ({ turns: quarter(turns + by) }));

const flipped = ({ turns, mirrored }) => ({ turns: quarter(-turns), mirrored: !mirrored });

export const mirrored = (tiles, cell) => changedAt(tiles, cell, flipped);

export const allMirrored = (tiles, { columns }) =>
  tiles.map((each) => ({ ...each, ...flipped(each), cell: [each.cell[0], columns - 1 - each.cell[1]] }));

/** The tiles as the server takes them: as they lay before their grid of this size was turned `by`. */
export function asPins(tiles, { rows, columns }, by) {
  return tiles.map(({ tile, cell: [row, column], turns, mirrored }) => {
    const [up, back] = [rows - 1 - row, columns - 1 - column];
    const cell = [[row, column], [column, up], [up, back], [back, row]][quarter(by)];
    return [tile, ...cell, quarter(turns - by), Number(mirrored)];
  });
}

// Below, `answer` is the server's account of a picture: its `tile` size, `tops`, `lefts` and `placements`.

const WAITING_ALPHA = 0.18;

/** A cell's [x, y, width, height]. */
const boxOf = ({ tops, lefts, tile }, [row, column]) => [lefts[column], tops[row], tile[1], tile[0]];

/** The cell at a point, or null in a margin or a gutter. */
function cellAt({ tops, lefts, tile }, [x, y]) {
  const cell = [tops.findLastIndex((top) => top <= y), lefts.findLastIndex((left) => left <= x)];
  return y < tops[cell[0]] + tile[0] + 1 && x < lefts[cell[1]] + tile[1] + 1 ? cell : null;
}

export const outline = (answer, cells) => pathOf(cells.map((cell) => corners(boxOf(answer, cell))));

/** `tiles` holds the answer's placements in their order, each as it now is. */
export function drawMoves(pen, { image, answer }, tiles) {
  const filled = new Set(tiles.map(({ cell }) => String(cell)));
  for (const { cell } of answer.placements) {
    if (filled.has(String(cell))) continue;
    pen.clearRect(...boxOf(answer, cell));
    pen.drawImage(image, ...boxOf(answer, answer.holes[0]), ...boxOf(answer, cell));
  }
  tiles.forEach((now, index) => {
    const was = answer.placements[index];
    if (now === was) return;
    const [x, y, width, height] = boxOf(answer, now.cell);
    pen.clearRect(x, y, width, height);
    pen.save();
    pen.translate(x + width / 2, y + height / 2);
    pen.rotate((-now.turns * Math.PI) / 2);
    if (now.mirrored !== was.mirrored) pen.scale(-1, 1);
    pen.rotate((was.turns * Math.PI) / 2);
    pen.drawImage(image, ...boxOf(answer, was.cell), -width / 2, -height / 2, width, height);
    pen.restore();
  });
}

/** Empty the cells of tiles that are still to come. The `puzzle` shows faintly there, if it fits. */
export function drawWaiting(pen, { image, answer }, tiles, puzzle) {
  const fits = puzzle.naturalWidth === image.naturalWidth && puzzle.naturalHeight === image.naturalHeight;
  pen.globalAlpha = WAITING_ALPHA;
  for (const { cell } of tiles) {
    const box = boxOf(answer, cell);
    pen.clearRect(...box);
    if (fits) pen.drawImage(puzzle, ...box, ...box);
  }
}

export function seamLines(answer, seams) {
  const line = ([first, second]) => {
    const [x, y, width, height] = boxOf(answer, second);
    return `M${x} ${y}${first[0] === second[0] ? `v${height}` : `h${width}`}`;
  };
  return seams.map(line).join("");
}

export function crosses(answer, cells) {
  return cells.map((cell) => {
    const [x, y, width, height] = boxOf(answer, cell);
    return `M${x} ${y}h${width}v${height}h${-width}Zl${width} ${height}m0 ${-height}l${-width} ${height}`;
  }).join("");
}

/** A small diamond in the corner of each cell. */
export function pinHeads(answer, cells) {
  return pathOf(cells.map((cell) => {
    const [left, top, width, height] = boxOf(answer, cell);
    const radius = Math.min(width, height) / 6;
    const [x, y] = [left + 1.3 * radius, top + 1.3 * radius];
    return [[x - radius, y], [x, y - radius], [x + radius, y], [x, y + radius]];
  }));
}

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Chooses and swaps tiles: by two clicks or taps, by a drag of the mouse, or by keyboard. */
export class TilePicker {
  #viewer;
  #owner;
  #announcer = element("span", { class: "announcer", "aria-live": "polite" });
  /** The cell that the buttons act on, or null. Until one has, a second cell swaps with it. */
  chosen = null;
  isSwapping = false;
  cursor = [0, 0];

  /**
   * `owner.answer()` describes the tiles on show, if there are any. The owner hears `swap(cell,
   * cell)`, `key(name, cell)`, which returns true if it used the key, and `redraw()`.
   */
  constructor(viewer, owner) {
    this.#viewer = viewer;
    this.#owner = owner;
    viewer.window.after(this.#announcer);
    viewer.window.addEventListener("keydown", (event) => {
      const shortcut = event.altKey || event.ctrlKey || event.metaKey;
      if (!shortcut && owner.answer() && this.#key(event.key)) event.preventDefault();
    });
    this.#followPointer(viewer.sheet);
  }

  reset() {
    Object.assign(this, { chosen: null, cursor: [0, 0] });
  }

  /** A finger that moves is scrolling: the browser then cancels its pointer, and no tile moves. */
  #followPointer(sheet) {
    let held = null;
    const cellOf = (event) => this.#owner.answer() && cellAt(this.#owner.answer(), this.#viewer.pointOf(event));
    sheet.addEventListener("pointerdown", (event) => (held = event.button === 0 ? cellOf(event) : null));
    sheet.addEventListener("pointermove", (event) => {
      const cell = held && event.pointerType === "mouse" && cellOf(event);
      if (!cell || same(cell, this.cursor)) return;
      this.cursor = cell;
      sheet.classList.add("dragging");
      this.#owner.redraw();
    });
    addEventListener("pointerup", (event) => {
      const [from, to] = [held, held && sheet.contains(event.target) && cellOf(event)];
      held = null;
      sheet.classList.remove("dragging");
      if (!to) return;
      if (same(from, to)) this.#press(to);
      else if (event.pointerType === "mouse") this.#swap(from, to);
    });
    sheet.addEventListener("pointercancel", () => (held = null));
  }

  #press(cell) {
    const from = this.isSwapping && this.chosen;
    if (from && !same(from, cell)) return this.#swap(from, cell);
    this.isSwapping = true;
    this.#choose(from ? null : cell, cell);
  }

  #swap(from, to) {
    this.#choose(null, to);
    this.#owner.swap(from, to);
  }

  #choose(chosen, cursor) {
    Object.assign(this, { chosen, cursor });
    this.#announcer.textContent = `${cellName(...cursor)}${same(chosen, cursor) ? ", chosen" : ""}`;
    this.#owner.redraw();
  }

  #key(name) {
    if (name in ARROWS) this.#walk(ARROWS[name]);
    else if (name === " " || name === "Enter") this.#press(this.cursor);
    else if (name === "Escape") this.#choose(null, this.cursor);
    else return this.#owner.key(name.toLowerCase(), this.cursor);
    return true;
  }

  #walk(step) {
    const answer = this.#owner.answer();
    const limits = [answer.rows, answer.columns];
    this.#choose(this.chosen, this.cursor.map((at, axis) => Math.max(0, Math.min(at + step[axis], limits[axis] - 1))));
    const [x, y, width, height] = boxOf(answer, this.cursor);
    this.#viewer.reveal([x + width / 2, y + height / 2]);
  }
}
