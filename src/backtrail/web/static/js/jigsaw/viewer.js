// A picture that can be zoomed, with marks drawn over it. All lengths are the picture's pixels.

import { Refusal } from "../backend.js";
import { button, element, randomName, shape } from "../dom.js";

const MAX_CANVAS_SIDE = 3000;
const BLOCKY_BELOW = 200; // An enlarged icon keeps its square pixels.
const ZOOM_STEP = 1.5;
const MAX_ZOOM = 40;

/** Path data for polygons of [x, y] points. */
export const pathOf = (polygons) => polygons.map((points) => `M${points.join("L")}Z`).join("");

export const corners = ([x, y, width, height]) => [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];

export class Viewer {
  #canvas = element("canvas", { role: "img" });
  #marks = shape("svg", { "aria-hidden": "true", preserveAspectRatio: "none" });
  #size = [1, 1];
  #zoom = 1;
  sheet = element("div", { class: "sheet" }, this.#canvas, this.#marks);
  /** What scrolls, and takes the keyboard. */
  window = element("div", { class: "window", tabindex: 0, role: "group" }, this.sheet);

  constructor(container, label) {
    const zoomButton = (text, name, factor) =>
      button(text, () => this.#zoomBy(factor), { class: "icon", "aria-label": name, title: name });
    container.classList.add("viewer");
    const buttons = [zoomButton("−", "Zoom out", 1 / ZOOM_STEP), zoomButton("+", "Zoom in", ZOOM_STEP)];
    container.append(this.window, element("div", { class: "zoom" }, ...buttons));
    this.window.ariaLabel = label;
    this.window.addEventListener("keydown", (event) => {
      const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
      if (factor && !event.ctrlKey && !event.metaKey) this.#zoomBy(factor);
    });
    this.window.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return; // A pinch on a touchpad comes with Ctrl too.
      event.preventDefault();
      this.#zoomBy(ZOOM_STEP ** Math.max(-1, Math.min(-event.deltaY / 50, 1)), [event.clientX, event.clientY]);
    }, { passive: false });
  }

  /** Show an image or a canvas. Returns a pen for drawing over it. */
  paint(image, label) {
    const pen = this.blank([image.width, image.height], label);
    pen.drawImage(image, 0, 0);
    return pen;
  }

  /** Start an empty picture of this [width, height]. Returns a pen. */
  blank(size, label) {
    const [width, height] = size;
    const scale = Math.min(MAX_CANVAS_SIDE / Math.max(width, height), 1);
    if (String(size) !== String(this.#size)) this.#zoom = 1;
    this.#size = size;
    this.#canvas.width = Math.max(Math.round(width * scale), 1);
    this.#canvas.height = Math.max(Math.round(height * scale), 1);
    this.#canvas.ariaLabel = label;
    this.#canvas.classList.toggle("blocky", Math.max(width, height) < BLOCKY_BELOW);
    this.#marks.setAttribute("viewBox", `0 0 ${width} ${height}`);
    this.sheet.style.setProperty("--aspect", width / height);
    this.sheet.style.setProperty("--zoom", this.#zoom);
    const pen = this.#canvas.getContext("2d");
    pen.scale(this.#canvas.width / width, this.#canvas.height / height);
    return pen;
  }

  /** `paths` gives the path data for each CSS class. `labels` are { text, x, y, size }. */
  mark(paths, labels = []) {
    const groups = Object.entries(paths).filter(([, d]) => d).map(([name, d]) =>
      shape("g", { class: name }, shape("path", { class: "rim", d }), shape("path", { class: "ink", d })));
    const texts = labels.map(({ text, x, y, size }) => shape("text", { x, y, "font-size": size }, text));
    this.#marks.replaceChildren(...groups, ...texts);
  }

  /** The [x, y] under a pointer. */
  pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.sheet.getBoundingClientRect();
    return [((clientX - left) / width) * this.#size[0], ((clientY - top) / height) * this.#size[1]];
  }

  /** Scroll until this point shows, if it does not. */
  reveal([x, y]) {
    const [sheet, window] = [this.sheet, this.window].map((node) => node.getBoundingClientRect());
    const across = sheet.left + (x / this.#size[0]) * sheet.width - (window.left + window.width / 2);
    const down = sheet.top + (y / this.#size[1]) * sheet.height - (window.top + window.height / 2);
    if (Math.abs(across) > 0.4 * window.width) this.window.scrollLeft += across;
    if (Math.abs(down) > 0.4 * window.height) this.window.scrollTop += down;
  }

  /** What is under the point `still` of the screen stays there. */
  #zoomBy(factor, still) {
    const [window, before] = [this.window, this.sheet].map((node) => node.getBoundingClientRect());
    const [x, y] = still ?? [window.left + window.width / 2, window.top + window.height / 2];
    this.#zoom = Math.max(1, Math.min(this.#zoom * factor, MAX_ZOOM));
    this.sheet.style.setProperty("--zoom", this.#zoom);
    const after = this.sheet.getBoundingClientRect();
    const growth = after.width / before.width;
    this.window.scrollBy(after.left + (x - before.left) * growth - x, after.top + (y - before.top) * growth - y);
  }
}

// Pictures as the server sends them, in base64.

export function fileOf(base64, name, type = "image/png") {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return new File([bytes], name, { type });
}

export function imageOf(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  return new Promise((resolve, reject) => {
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Refusal(`The browser cannot show ${file.name} at this size.`));
  }).finally(() => URL.revokeObjectURL(image.src));
}

/** An answer's picture as { answer, file, image }. A history tells two apart by their JSON. */
export async function pictureOf({ png, ...answer }, name) {
  const [file, id] = [fileOf(png, name), randomName()];
  return { answer, file, image: await imageOf(file), toJSON: () => id };
}
