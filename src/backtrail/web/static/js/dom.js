// Small helpers for the document. Text only ever goes in as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Hide or show a part of the page. Focus that was inside it goes to `heir`, and is not lost. */
export function setHidden(node, hidden, heir = node.closest("[role=tabpanel], dialog")) {
  if (hidden && node.contains(document.activeElement)) heir.focus({ preventScroll: true });
  node.hidden = hidden;
}

/** A button with nothing to do is no tab stop. Unlike a disabled one, it does not drop the focus. */
export function setUsable(node, usable) {
  node.ariaDisabled = !usable;
  node.tabIndex = usable ? 0 : -1;
}

/** Show each part of `scope` whose `data-when` lists this `state`, and hide the other such parts. */
export function showParts(scope, state) {
  for (const part of scope.querySelectorAll("[data-when]")) {
    setHidden(part, !part.dataset.when.split(" ").includes(state));
  }
}

/** A stage is no taller than the window, so this shows its board, its controls and its message. */
export const bringIntoView = (node) => node.scrollIntoView({ block: "nearest" });

export function button(text, press, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, text);
  node.addEventListener("click", () => press());
  return node;
}

export const onClick = (id, handle) => byId(id).addEventListener("click", () => handle());

/** Call `handle` with the form's values when it is submitted. Empty fields are left out. */
export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle(valuesOf(form));
  });
}

export function valuesOf(form) {
  const values = {};
  for (const field of form.elements) {
    if (!field.name || field.disabled || field.value === "") continue;
    if (field.type === "checkbox") values[field.name] = field.checked;
    else if (field.type === "number") values[field.name] = field.valueAsNumber;
    else if (field.type !== "radio" || field.checked) values[field.name] = field.value;
  }
  return values;
}

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Scroll a `frame` until this `node` in it shows, with a `margin`. The page stays where it is. */
export function reveal(node, frame, margin = 0) {
  const [inner, outer] = [node, frame].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) {
    frame.scrollTop += inner.top - outer.top - outer.height / 2;
  }
  if (inner.left < outer.left + margin || inner.left > outer.right - 2 * margin) {
    frame.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const range = (length) => Array.from({ length }, (_, index) => index);

export const randomName = () => Math.random().toString(36).slice(2);

/** A zero-based cell as people count it. */
export const cellName = (row, column) => `r${row + 1}c${column + 1}`;

/** A test for whether a cell is among these [row, column] pairs. */
export function among(cells = []) {
  const keys = new Set(cells.map(String));
  return (row, column) => keys.has(`${row},${column}`);
}
