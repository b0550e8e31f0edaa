// The dialog in which a recursion is watched: its tree, its board and its code, a step at a time.
// The Tentaizu solver's guesses and a student's own calls are both shown here.

import { byId, element, reveal } from "./dom.js";
import { Grid } from "./grid.js";
import { Replay } from "./replay.js";
import { StatusLine } from "./status-line.js";

const FIRST_UNFOLDED = 40; // Later nodes unfold by themselves only on the path to the current one.
const MARKS = { success: "✓", "dead end": "✗", pruned: "✗", error: "!" };

const dialog = byId("recursion");
const grid = new Grid(byId("recursion-board"));
const replay = new Replay(byId("recursion-replay"));
const statusLine = new StatusLine(byId("recursion-status"));
dialog.addEventListener("close", () => replay.close());

/**
 * `nodes` are { depth, label, note, outcome, first }, in the order of the search, where `first` is
 * the node's first frame, if it has any. Each of `frames` names its `node`. `draw(grid, frame)`
 * shows a frame, and returns its sentence. The `ending` goes with the last.
 */
export function watchRecursion({ title, nodes, frames, draw, ending, tone, start = 0, withCode = false }) {
  byId("recursion-title").textContent = title;
  dialog.classList.toggle("with-code", withCode);
  byId("recursion-board").hidden = false;
  dialog.showModal();
  const tree = new Tree(nodes, ({ first }) => first === undefined || replay.jump(first));
  byId("recursion-tree").replaceChildren(nodes.length ? tree.node : "No function called itself.");
  const length = frames.length - 1;
  replay.open({
    length,
    start,
    stepsPerSecond: 2,
    show(position) {
      const text = draw(grid, frames[position]);
      tree.select(frames[position].node);
      if (position < length) statusLine.say(text);
      else statusLine.say(`${text}\n${ending}`.trim(), { tone });
    },
  });
}

/** A tree that folds and unfolds. Only the rows on show are in the document. */
class Tree {
  node = element("div", { role: "tree", tabindex: 0, "aria-label": "Calls" });
  #nodes;
  #choose;
  #shown = [];
  #selected = null;

  constructor(nodes, choose) {
    const path = [];
    this.#choose = choose;
    this.#nodes = nodes.map((data, index) => {
      while (path.length && path.at(-1).depth >= data.depth) path.pop();
      const node = { ...data, index, parent: path.at(-1), children: [], isOpen: index < FIRST_UNFOLDED };
      node.parent?.children.push(node);
      path.push(node);
      return node;
    });
    this.node.addEventListener("keydown", (event) => this.#key(event.key) && event.preventDefault());
    this.#draw();
  }

  /** Select the node with this index, or none. The path to it unfolds for as long as it is selected. */
  select(index) {
    const node = this.#nodes[index];
    if (node === this.#selected) return;
    for (let each = this.#selected?.parent; each; each = each.parent) each.isOnPath = false;
    for (let each = node?.parent; each; each = each.parent) each.isOnPath = true;
    this.#selected = node;
    this.#draw();
    if (node) reveal(node.row.firstChild, this.node.parentElement, 16);
  }

  #pick(node) {
    if (!node) return;
    this.#choose(node);
    this.select(node.index);
  }

  #fold(node, isOpen) {
    node.isOpen = isOpen;
    if (node.isOnPath) this.#pick(node);
    this.#draw();
  }

  #key(key) {
    const node = this.#selected ?? this.#shown[0];
    const place = this.#shown.indexOf(this.#selected);
    const act = {
      ArrowDown: () => this.#pick(this.#shown[place + 1]),
      ArrowUp: () => this.#pick(this.#shown[place - 1]),
      ArrowRight: () => (node.isOpen ? this.#pick(node.children[0]) : this.#fold(node, true)),
      ArrowLeft: () => (node.isOpen && node.children.length ? this.#fold(node, false) : this.#pick(node.parent)),
    }[key];
    act?.();
    return Boolean(act);
  }

  #draw() {
    const waiting = this.#nodes.filter(({ parent }) => !parent).reverse();
    this.#shown = [];
    while (waiting.length) {
      const node = waiting.pop();
      const isUnfolded = Boolean(node.isOpen || node.isOnPath);
      node.row ??= this.#row(node);
      node.row.ariaSelected = node === this.#selected;
      if (node.children.length) node.row.ariaExpanded = isUnfolded;
      if (isUnfolded) waiting.push(...node.children.toReversed());
      this.#shown.push(node);
    }
    // Rows that stay are left in place, or a click on one would be lost while the replay plays.
    const rows = new Set(this.#shown.map(({ row }) => row));
    for (const row of [...this.node.children]) if (!rows.has(row)) row.remove();
    let last = null;
    for (const row of rows) {
      if (!row.parentNode) last ? last.after(row) : this.node.prepend(row);
      last = row;
    }
    this.node.ariaActiveDescendantElement = this.#selected?.row ?? null;
  }

  #row(node) {
    const { depth, label, note = "", outcome } = node;
    const handle = element("span", { class: "handle", "aria-hidden": "true" });
    const mark = MARKS[outcome] ? element("b", { role: "img", "aria-label": outcome }, MARKS[outcome]) : "";
    const attributes = { role: "treeitem", "aria-level": depth + 1, "data-outcome": outcome };
    const row = element("div", attributes, handle, label, mark, element("small", {}, note));
    row.style.setProperty("--depth", depth);
    row.addEventListener("click", ({ target }) => {
      if (target === handle && node.children.length) this.#fold(node, row.ariaExpanded !== "true");
      else this.#pick(node);
    });
    return row;
  }
}
