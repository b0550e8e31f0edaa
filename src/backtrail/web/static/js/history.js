// Undo and Redo. A history is plain data, { now, earlier, later }, and is never changed in place.

import { setUsable } from "./dom.js";

const MAX_UNDOS = 500;

export const begun = (now) => ({ now, earlier: [], later: [] });

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export function changed(history, now) {
  if (same(now, history.now)) return history;
  return { now, earlier: [...history.earlier, history.now].slice(-MAX_UNDOS), later: [] };
}

export function undone(history) {
  const { now, earlier, later } = history;
  return earlier.length ? { now: earlier.at(-1), earlier: earlier.slice(0, -1), later: [now, ...later] } : history;
}

export function redone(history) {
  const { now, earlier, later } = history;
  return later.length ? { now: later[0], earlier: [...earlier, now], later: later.slice(1) } : history;
}

/** A saved history without whatever fails `isSound`, or null if its present does. */
export function restored(saved, isSound) {
  const sound = (states) => (Array.isArray(states) ? states.filter(isSound) : []);
  return isSound(saved?.now) ? { now: saved.now, earlier: sound(saved.earlier), later: sound(saved.later) } : null;
}

// A text field has an undo of its own, and a dialog hides the board.
const OWN_UNDO = "textarea, input:is([type=text], [type=number]), dialog";

/** The Undo and Redo buttons of one stage, with Ctrl-Z, and Ctrl-Shift-Z or Ctrl-Y. */
export class UndoButtons {
  #undo;
  #redo;

  constructor(stage) {
    this.#undo = stage.querySelector(".undo");
    this.#redo = stage.querySelector(".redo");
  }

  /** `travel(step)` must replace the history with `step(history)`. */
  listen(travel) {
    this.#undo.addEventListener("click", () => travel(undone));
    this.#redo.addEventListener("click", () => travel(redone));
    addEventListener("keydown", (event) => {
      const button = this.#buttonFor(event);
      if (!button?.checkVisibility() || event.target.closest(OWN_UNDO)) return;
      event.preventDefault();
      button.click();
    });
  }

  show({ earlier, later }) {
    setUsable(this.#undo, earlier.length > 0);
    setUsable(this.#redo, later.length > 0);
  }

  #buttonFor({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    if (!(ctrlKey || metaKey) || altKey) return undefined;
    return { z: shiftKey ? this.#redo : this.#undo, y: this.#redo }[key.toLowerCase()];
  }
}
