// A grid of labelled cells with numbered edges: one tab stop, and arrow keys inside.

import { element, range, reveal } from "./dom.js";

export class Grid {
  #container;
  #cells = [];
  #upward;
  #first = null;
  /** The [row, column] that holds the tab stop. */
  cursor = [0, 0];

  /** `upward` puts row 1 at the bottom. */
  constructor(container, { upward = false } = {}) {
    this.#container = container;
    this.#upward = upward;
    this.node = element("div", { class: "cells", role: "grid", "aria-label": container.dataset.label });
    this.node.addEventListener("focusin", (event) => this.#moveCursor(this.cellOf(event.target)));
    this.#onKey((key) => this.#walk(key));
  }

  /**
   * `press(row, column)` hears a click, Enter or Space. `key(row, column, key)` hears other keys,
   * and returns true if it used one.
   */
  listen({ press, key }) {
    this.node.addEventListener("click", (event) => {
      const cell = this.cellOf(event.target);
      if (cell) press(...cell);
    });
    this.#onKey((name) => {
      if (name !== "Enter" && name !== " ") return key(...this.cursor, name);
      press(...this.cursor);
      return true;
    });
  }

  /** The [row, column] of a cell's element, or null for any other. */
  cellOf({ dataset }) {
    return dataset.row === undefined ? null : [Number(dataset.row), Number(dataset.column)];
  }

  /** `describe(row, column)` gives a cell's { text, label, classes, shade }. The edges count from `first`. */
  draw(height, width, describe, first = 1) {
    const isBuilt = this.#cells.length === height && this.#cells[0].length === width && this.#first === first;
    this.#first = first;
    if (!isBuilt) this.#build(height, width);
    this.#cells.forEach((cells, row) =>
      cells.forEach((cell, column) => {
        const { text = "", label, classes = [], shade = 0 } = describe(row, column);
        cell.textContent = text;
        cell.ariaLabel = `Row ${row + first}, column ${column + first}: ${label}`;
        cell.className = ["cell", ...classes.filter(Boolean)].join(" ");
        cell.style.setProperty("--shade", shade);
      }),
    );
  }

  focus(cell = this.cursor) {
    this.#at(cell).focus({ preventScroll: true });
  }

  reveal(cell) {
    reveal(this.#at(cell), this.#container.parentElement, 2 * this.#at(cell).offsetWidth);
  }

  #build(height, width) {
    const hadFocus = this.node.contains(document.activeElement);
    const ruler = (name, length) =>
      element("div", { class: `ruler ${name}`, "aria-hidden": "true" },
        ...range(length).map((index) => element("span", {}, index + this.#first)));
    this.#cells = range(height).map((row) =>
      range(width).map((column) =>
        element("div", { role: "gridcell", tabindex: -1, "data-row": row, "data-column": column })));
    const rows = this.#cells.map((cells) => element("div", { role: "row" }, ...cells));
    this.node.replaceChildren(...(this.#upward ? rows.reverse() : rows));
    this.#container.classList.toggle("upward", this.#upward);
    this.#container.style.setProperty("--rows", height);
    this.#container.style.setProperty("--columns", width);
    this.#container.replaceChildren(ruler("across", width), ruler("down", height), this.node);
    this.cursor = [0, 0];
    this.#moveCursor(this.cursor);
    if (hadFocus) this.focus();
  }

  #onKey(use) {
    this.node.addEventListener("keydown", (event) => {
      const shortcut = event.altKey || event.ctrlKey || event.metaKey;
      if (!shortcut && use(event.key)) event.preventDefault();
    });
  }

  #at([row, column]) {
    return this.#cells[row]?.[column];
  }

  #moveCursor(cell) {
    if (!cell) return;
    this.#at(this.cursor).tabIndex = -1;
    this.cursor = cell;
    this.#at(cell).tabIndex = 0;
  }

  #walk(key) {
    const [row, column] = this.cursor;
    const up = this.#upward ? 1 : -1;
    const target = {
      ArrowUp: [row + up, column],
      ArrowDown: [row - up, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      Home: [row, 0],
      End: [row, this.#cells[0].length - 1],
    }[key];
    if (target) this.#at(target)?.focus();
    return Boolean(target);
  }
}
