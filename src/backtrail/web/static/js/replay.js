// The one replay control: play, pause, step, back, scrub and speed, over any trail of steps.

import { element, setHidden, shape } from "./dom.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 16];
const ICONS = {
  Back: "M6 5h2v14H6zM19 5v14L9 12z",
  Play: "M7 4l13 8-13 8z",
  Pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  Step: "M16 5h2v14h-2zM5 5v14l10-7z",
};

function label(button, name) {
  button.title = button.ariaLabel = name;
  button.replaceChildren(
    shape("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, shape("path", { d: ICONS[name] })),
  );
}

export class Replay {
  #trail = null;
  #position = 0;
  #frame = null;
  #scrub = element("input", { type: "range", min: 0, "aria-label": "Position" });
  #counter = element("span", { class: "counter" });
  #speed = element("select", { "aria-label": "Speed" });
  #toggle;
  #container;

  constructor(container) {
    const button = (name, action) => {
      const node = element("button", { type: "button", class: "icon" });
      label(node, name);
      node.addEventListener("click", action);
      return node;
    };
    const jump = (position) => {
      this.pause();
      this.#go(position);
    };
    this.#toggle = button("Play", () => (this.#frame === null ? this.play() : this.pause()));
    this.#toggle.classList.add("primary");
    this.#scrub.addEventListener("input", () => jump(this.#scrub.valueAsNumber));
    this.#speed.append(...SPEEDS.map((speed) => new Option(`${speed}×`, speed, speed === 1, speed === 1)));
    this.#container = container;
    Object.assign(container, { className: "replay", role: "group", ariaLabel: "Replay", hidden: true });
    container.append(
      button("Back", () => jump(this.#position - 1)),
      this.#toggle,
      button("Step", () => jump(this.#position + 1)),
      this.#scrub,
      this.#counter,
      this.#speed,
    );
  }

  /** `show(position)` draws the state after that many of the `length` steps, in any order. */
  open({ length, show, stepsPerSecond, start = 0, autoplay = false }) {
    this.pause();
    this.#trail = { length, show, stepsPerSecond };
    this.#scrub.max = length;
    this.#container.hidden = false;
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#go(autoplay && still ? length : start);
    if (autoplay && !still) this.play();
  }

  close() {
    this.pause();
    this.#trail = null;
    setHidden(this.#container, true);
  }

  play() {
    if (this.#position === this.#trail.length) this.#go(0);
    let due = 0;
    let last = performance.now();
    const tick = (now) => {
      if (!this.#container.checkVisibility()) return this.pause(); // Another puzzle's tab is on show.
      // A window in the background gets no frames, and should not leap ahead when it comes back.
      const seconds = Math.min(Math.max(now - last, 0) / 1000, 0.25);
      last = now;
      due += seconds * this.#trail.stepsPerSecond * Number(this.#speed.value);
      if (due >= 1) this.#go(this.#position + Math.floor(due));
      due %= 1;
      if (this.#position === this.#trail.length) this.pause();
      else this.#frame = requestAnimationFrame(tick);
    };
    this.#frame = requestAnimationFrame(tick);
    label(this.#toggle, "Pause");
  }

  pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    label(this.#toggle, "Play");
  }

  #go(position) {
    const { length, show } = this.#trail;
    this.#position = this.#scrub.value = Math.max(0, Math.min(position, length));
    this.#counter.textContent = `${this.#position} / ${length}`;
    this.#scrub.ariaValueText = `Step ${this.#position} of ${length}`;
    show(this.#position);
  }
}
