// An editor of Python. It is a plain text area at once, and CodeMirror as soon as that has loaded.

import { element } from "../dom.js";

const { promise: loaded, resolve } = Promise.withResolvers();

export function loadCodeMirror() {
  const parts = [element("link", { rel: "stylesheet", href: "runtime/codemirror.css" }), element("script", { src: "runtime/codemirror.js" })];
  Promise.all(parts.map((part) => new Promise((done) => (part.onload = done)))).then(resolve);
  document.head.prepend(...parts); // First, so that our styles win.
}

export class Editor {
  #area;
  #mirror = null;
  #marked = [];

  /** Without `onEdit`, the text can only be read. */
  constructor(container, label, onEdit) {
    this.#area = element("textarea", { "aria-label": label, wrap: "off", spellcheck: "false", autocapitalize: "off" });
    this.#area.readOnly = !onEdit;
    this.#area.oninput = onEdit;
    container.classList.add("editor");
    container.append(this.#area);
    loaded.then(() => this.#upgrade(label, onEdit));
    new ResizeObserver(() => this.#mirror?.refresh()).observe(container);
  }

  get text() {
    return this.#mirror?.getValue() ?? this.#area.value;
  }

  /** Another text, into which no Undo of the last one leads. */
  set text(text) {
    this.#area.value = text;
    this.#mirror?.setValue(text);
    this.#mirror?.clearHistory();
  }

  /** Give these lines, counted from 1, a CSS class. It follows them as the text is edited. */
  mark(lines, name) {
    for (const line of this.#marked) this.#mirror.removeLineClass(line, "wrap");
    this.#marked = lines.map((line) => this.#mirror?.addLineClass(line - 1, "wrap", name)).filter(Boolean);
  }

  reveal(line) {
    const { top } = this.#mirror?.charCoords({ line: line - 1, ch: 0 }, "local") ?? {};
    const view = this.#mirror?.getScrollInfo();
    if (view && (top < view.top || top > view.top + 0.8 * view.clientHeight)) this.#mirror.scrollTo(0, top - view.clientHeight / 3);
  }

  goTo(line) {
    (this.#mirror ?? this.#area).focus();
    this.#mirror?.setCursor(line - 1);
    this.reveal(line);
  }

  #upgrade(label, onEdit) {
    const indent = (mirror) => mirror.execCommand(mirror.somethingSelected() ? "indentMore" : "insertSoftTab");
    const typingKeys = { Tab: indent, "Shift-Tab": "indentLess" };
    const leavingKeys = { Tab: false, "Shift-Tab": false };
    const caret = document.activeElement === this.#area && this.#area.selectionStart;
    const mirror = (this.#mirror = CodeMirror.fromTextArea(this.#area, {
      mode: "python",
      theme: "backtrail",
      indentUnit: 4,
      lineNumbers: true,
      matchBrackets: true,
      dragDrop: false, // The page takes a dropped file itself.
      readOnly: !onEdit,
      screenReaderLabel: label,
      extraKeys: leavingKeys,
    }));
    mirror.getScrollerElement().tabIndex = 0; // There the arrow keys scroll, and move no caret.
    if (!onEdit) return;
    if (caret !== false) mirror.setCursor(mirror.posFromIndex(caret));
    mirror.on("change", (_, { origin }) => origin === "setValue" || onEdit());
    // Tab indents, but after Escape it leaves the editor, so that the keyboard is never trapped.
    mirror.on("keydown", (_, { key }) => key === "Tab" || key === "Shift" || mirror.setOption("extraKeys", key === "Escape" ? leavingKeys : typingKeys));
    mirror.on("focus", () => mirror.setOption("extraKeys", typingKeys));
  }
}
