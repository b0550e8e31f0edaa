// A place for messages, with one request to the back end at a time, its progress and Cancel.
// Work that must outlive a click elsewhere has a status line of its own, beside its own button.

import { Refusal, request } from "./backend.js";
import { bringIntoView, button, element, setHidden } from "./dom.js";

const QUIET_MILLISECONDS = 300; // Quicker work shows no progress.
const SIGNS = { good: "✓", bad: "!", plain: "" };

export class StatusLine {
  #request = null;
  #asker = null; // The control that began the request. It gets the focus back from Cancel.
  #message = element("div", { class: "message", role: "status" });
  #stage = element("span");
  #bar = element("progress", { "aria-label": "Progress" });
  #busy = element("div", { class: "busy", hidden: "" }, this.#stage, this.#bar);

  /** `cancel` is the name of the button that ends the work, and `cancelled` what is then said. */
  constructor(container, { cancel = "Cancel", cancelled = "Cancelled." } = {}) {
    this.#busy.append(button(cancel, () => {
      this.abandon();
      this.say(cancelled);
    }));
    container.classList.add("status-line");
    container.append(this.#busy, this.#message);
    if (container.closest(".console")) this.#lengthenStage(container.closest(".console"));
  }

  get busy() {
    return this.#request !== null;
  }

  /**
   * Show a sentence, with an optional heading and list. `tone` is good, bad or plain. Each of
   * `offers`, a { name: function }, becomes a button.
   */
  say(text, { tone = "plain", heading = "", list = [], offers = {} } = {}) {
    const parts = [element("p", {}, text)];
    if (heading) parts.unshift(element("strong", {}, heading));
    if (list.length) parts.push(element("ol", {}, ...list.map((item) => element("li", {}, item))));
    parts.push(...Object.entries(offers).map(([name, press]) => button(name, press, { "data-once": "" })));
    this.#message.dataset.tone = tone;
    this.#show(element("span", { class: "sign", "aria-hidden": "true" }, SIGNS[tone]), element("div", {}, ...parts));
  }

  /** Say something that the user has just asked for, and scroll to it. */
  announce(text, style) {
    this.say(text, style);
    bringIntoView(this.#message);
  }

  clear() {
    this.#show();
  }

  /** Drop the request in hand, which stops its work. */
  abandon() {
    this.#request?.abort();
    this.#request = null;
    setHidden(this.#busy, true, this.#asker?.checkVisibility() ? this.#asker : undefined);
  }

  /**
   * Send `fields`, with an `upload` on a picture route: { part: files }. Returns the
   * answer, or null if the request failed, which is then shown, or was cancelled or overtaken by a
   * newer one. Any slow work on the answer goes in `unpack`, so that it counts as part of the request.
   * `listen` hears each report of progress.
   */
  async ask(route, fields = {}, { upload = null, unpack = (answer) => answer, listen } = {}) {
    this.abandon();
    this.#asker = document.activeElement;
    const mine = (this.#request = new AbortController());
    const { signal } = mine;
    const onProgress = (progress) => {
      if (signal.aborted) return;
      this.#showProgress(progress);
      listen?.(progress);
    };
    onProgress({ stage: "Working" });
    const timer = setTimeout(() => signal.aborted || this.#showBusy(), QUIET_MILLISECONDS);
    try {
      const answer = await unpack(await request(route, fields, { upload, signal, onProgress }));
      if (!signal.aborted) return answer;
    } catch (error) {
      if (signal.aborted) return null;
      if (!(error instanceof Refusal)) throw error;
      this.announce(error.message, { tone: "bad" });
    } finally {
      clearTimeout(timer);
      if (this.#request === mine) this.abandon();
    }
    return null;
  }

  /** A stage's parts keep their places whatever its message says, so a long one lengthens the card. */
  #lengthenStage(controls) {
    const stage = controls.closest(".stage");
    const overflows = () => [...stage.querySelectorAll(".console")].map((each) => each.scrollHeight - each.clientHeight);
    const fit = () => stage.style.setProperty("--overflow", `${Math.max(...overflows())}px`);
    const observer = new ResizeObserver(() => requestAnimationFrame(fit));
    for (const part of [controls, ...controls.children, this.#message]) observer.observe(part);
  }

  #show(...parts) {
    const hadFocus = this.#message.contains(document.activeElement);
    this.#message.replaceChildren(...parts);
    if (hadFocus) this.#message.closest("[role=tabpanel], dialog").focus({ preventScroll: true });
  }

  #showProgress({ stage, done, total }) {
    this.#stage.textContent = `${stage}…`;
    if (total) this.#bar.value = done / total;
    else this.#bar.removeAttribute("value");
  }

  #showBusy() {
    this.#busy.hidden = false;
    if (document.activeElement === this.#asker) bringIntoView(this.#busy); // Unless she has moved on.
  }
}
