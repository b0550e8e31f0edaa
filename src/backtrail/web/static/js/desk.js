// A tab's line to the server: one request at a time, with its progress, Cancel and messages.

import { element } from "./dom.js";

const POLL_MILLISECONDS = 300;
const SIGNS = { good: "✓", bad: "!", plain: "" };

export class Desk {
  #request = null;
  #message = element("div", { class: "message", role: "status" });
  #stage = element("span");
  #bar = element("progress", { "aria-label": "Progress" });
  #cancel = element("button", { type: "button" }, "Cancel");
  #busy = element("div", { class: "busy", hidden: "" }, this.#stage, this.#bar, this.#cancel);

  constructor(container) {
    container.append(this.#busy, this.#message);
    this.#cancel.addEventListener("click", () => {
      this.abandon();
      this.say("Cancelled.");
    });
  }

  /** Show a sentence, with an optional heading and list. `tone` is good, bad or plain. */
  say(text, { tone = "plain", heading = "", list = [] } = {}) {
    const parts = [element("p", {}, text)];
    if (heading) parts.unshift(element("strong", {}, heading));
    if (list.length) parts.push(element("ol", {}, ...list.map((item) => element("li", {}, item))));
    this.#message.dataset.tone = tone;
    this.#message.replaceChildren(
      element("span", { class: "sign", "aria-hidden": "true" }, SIGNS[tone]),
      element("div", {}, ...parts),
    );
  }

  /** Drop the request in hand. Closing its connection stops the work on the server. */
  abandon() {
    this.#request?.abort();
    this.#request = null;
    this.#busy.hidden = true;
  }

  /**
   * POST `fields` (and a file, on a picture route). Returns the answer, or null if the request
   * failed, which is then shown, or was cancelled or overtaken by a newer one.
   */
  async ask(route, fields = {}, upload = null) {
    this.abandon();
    const request = (this.#request = new AbortController());
    const job = Math.random().toString(36).slice(2);
    const query = new URLSearchParams({ ...(upload ? fields : {}), job });
    const timer = setInterval(() => this.#showProgress(job, request), POLL_MILLISECONDS);
    try {
      const response = await fetch(`api/${route}?${query}`, {
        method: "POST",
        body: upload ?? JSON.stringify(fields),
        signal: request.signal,
      });
      const isJson = response.headers.get("Content-Type") === "application/json";
      const answer = await (isJson ? response.json() : response.blob());
      if (request.signal.aborted) return null;
      if (response.ok) return answer;
      this.#fail(answer.error ?? "The server refused the request.");
    } catch {
      if (!request.signal.aborted) this.#fail("No answer came. Is “backtrail serve” still running?");
    } finally {
      clearInterval(timer);
      if (this.#request === request) this.abandon();
    }
    return null;
  }

  #fail(sentence) {
    this.say(sentence, { tone: "bad" });
    this.#message.scrollIntoView({ block: "nearest" });
  }

  async #showProgress(job, request) {
    const progress = await fetch(`api/progress?job=${job}`)
      .then((response) => response.json())
      .catch(() => null);
    if (this.#request !== request) return;
    this.#stage.textContent = `${progress?.stage ?? "Working"}…`;
    if (progress?.total) this.#bar.value = progress.done / progress.total;
    else this.#bar.removeAttribute("value");
    if (this.#busy.hidden) {
      this.#busy.hidden = false;
      this.#busy.scrollIntoView({ block: "nearest" });
    }
  }
}
