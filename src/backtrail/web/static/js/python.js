// Python in the browser. One worker answers the routes: see web/browser.py for their messages.
// A student's code runs in another, the guest, which can reach nothing but that conversation.

import { byId } from "./dom.js";

const PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"];
const WORKER = "js/python-worker.js";
const HOST = { module: "backtrail.web.browser", archives: ["backtrail.zip", "libraries.zip", "numpy.zip"], megabytes: 1024 };
const GUEST = { module: "backtrail_guest", archives: ["guest.zip"], megabytes: 512 };
const SNAPSHOTS = "backtrail.snapshots";
const MAX_START_SECONDS = 180;
const CANNOT_START = "Python could not start in this browser. It may be too old, or short of memory.";

/** An error whose message is for the user. */
export class Refusal extends Error {}

export class Python {
  #about;
  #showLoading;
  #files = null;
  #port = null;
  #spareGuest = null;
  #loading = null; // The progress of the start, while it lasts.
  #requests = new Map();
  #count = 0;

  constructor(about, showLoading) {
    this.#about = about;
    this.#showLoading = showLoading;
  }

  /** The downloaded files, as { name: blob }. */
  files() {
    return (this.#files ??= this.#download().catch(() => {
      this.#files = null;
      throw new Refusal("Python could not be downloaded. Check the connection, and try again.");
    }));
  }

  start() {
    return (this.#port ??= this.#startHost().catch((error) => {
      this.#port = null;
      throw error;
    }).finally(() => this.#report(null)));
  }

  /** A guest takes a while to start and is used only once, so one is kept ready. */
  prepareGuest() {
    this.#spareGuest ??= new Guest(this.start().then(() => this.files()));
  }

  async ask(route, fields, { signal, onProgress }) {
    const id = this.#count++;
    const request = { onProgress, guest: null, ...Promise.withResolvers() };
    const cancel = () => {
      request.send?.({ cancel: true });
      request.reject(signal.reason);
    };
    this.#requests.set(id, request);
    signal?.addEventListener("abort", cancel);
    if (this.#loading) onProgress?.(this.#loading);
    this.start().then((port) => {
      request.send = (message) => port.postMessage(JSON.stringify({ id, ...message }));
      if (signal?.aborted) return;
      onProgress?.({ stage: "Working" });
      request.send({ route: `/${route}`, fields: JSON.stringify(fields) });
    }, request.reject);
    try {
      return await request.promise;
    } finally {
      this.#requests.delete(id);
      signal?.removeEventListener("abort", cancel);
      request.guest?.close();
      if (request.usesGuests) this.prepareGuest();
    }
  }

  #report(progress) {
    this.#loading = progress;
    this.#showLoading(progress);
    if (progress) for (const { onProgress } of this.#requests.values()) onProgress?.(progress);
  }

  async #download() {
    const wanted = new Set([...PYODIDE, ...HOST.archives, ...GUEST.archives]);
    const nameOf = (path) => path.split("/").at(-1);
    const sizes = Object.entries(this.#about.sizes).filter(([path]) => wanted.has(nameOf(path)));
    const progress = { stage: "Loading Python", done: 0, total: sizes.reduce((sum, [, size]) => sum + size, 0) };
    const get = async (path) => {
      const response = await fetch(path, { cache: "no-cache" });
      if (!response.ok) throw new Error(response.statusText);
      const chunks = [];
      for (let reader = response.body.getReader(), chunk; (chunk = (await reader.read()).value); ) {
        chunks.push(chunk);
        progress.done += chunk.length;
        if (this.#loading) this.#report(progress);
      }
      return [nameOf(path), new Blob(chunks)];
    };
    return Object.fromEntries(await Promise.all([WORKER, ...sizes.map(([path]) => path)].map(get)));
  }

  async #startHost() {
    this.#report({ stage: "Loading Python" });
    const files = await this.files();
    this.#report({ stage: "Starting Python" });
    const key = `/pyodide-${this.#about.pyodide}`;
    files.snapshot ??= await withSnapshots(async (cache) => (await cache.match(key))?.blob());
    const worker = new Worker(WORKER, { type: "module" });
    const { port, snapshot } = await started((end) => worker.postMessage({ ...HOST, files }, [end])).catch((error) => {
      delete files.snapshot; // It may be the cause.
      withSnapshots((cache) => cache.delete(key));
      worker.terminate();
      throw error;
    });
    files.snapshot ??= snapshot;
    if (snapshot) withSnapshots(async (cache) => {
      for (const older of await cache.keys()) await cache.delete(older);
      await cache.put(key, new Response(snapshot));
    });
    port.onmessage = ({ data }) => {
      if (typeof data === "string") return this.#receive(JSON.parse(data));
      worker.terminate();
      this.#port = null;
      for (const { reject } of this.#requests.values()) reject(new Refusal("Python stopped, perhaps for lack of memory. Try again."));
    };
    return port;
  }

  async #receive({ id, ...message }) {
    const request = this.#requests.get(id);
    if (!request) return;
    if ("answer" in message) request.resolve(message.answer);
    else if (message.error) request.reject(new Refusal(message.error));
    else if (message.progress) request.onProgress?.(message.progress);
    else if (message.close) {
      request.guest?.close();
      request.guest = null;
    } else {
      if (!request.guest) {
        this.prepareGuest();
        Object.assign(request, { guest: this.#spareGuest, usesGuests: true });
        this.#spareGuest = null;
      }
      request.guest.exchange(message.request, message.seconds).then(request.send, request.reject);
    }
  }
}

/** Use the cache of Python's snapshots, if the browser allows one. It only saves time. */
const withSnapshots = (use) => window.caches?.open(SNAPSHOTS).then(use).catch(() => undefined);

/** Give a new worker its end of a channel, with `send`. Returns our `port`, once its Python is up. */
function started(send) {
  const { port1, port2 } = new MessageChannel();
  send(port2);
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Refusal(CANNOT_START));
    port1.onmessage = ({ data }) => (data.ready ? resolve({ port: port1, snapshot: data.snapshot }) : fail());
    setTimeout(fail, 1000 * MAX_START_SECONDS); // A worker that the browser refuses says nothing.
  });
}

/**
 * A worker inside the frame of index.html's `guest-frame`. The frame has no origin, so no storage
 * and no way to the page. Its policy forbids every address, so even Pyodide is handed in.
 */
class Guest {
  #frame = byId("guest-frame").content.firstElementChild.cloneNode();
  #port;

  constructor(downloading) {
    const loaded = new Promise((resolve) => (this.#frame.onload = resolve));
    document.body.append(this.#frame);
    this.#port = Promise.all([downloading, loaded]).then(async ([all]) => {
      const files = Object.fromEntries([...PYODIDE, ...GUEST.archives, "numpy.zip", "snapshot"].map((name) => [name, all[name]]));
      const script = `data:text/javascript,${encodeURIComponent(await all["python-worker.js"].text())}`;
      return started((port) => this.#frame.contentWindow?.postMessage({ ...GUEST, files, script }, "*", [port]));
    });
    this.#port.catch(() => {}); // `exchange` reports it.
  }

  /** Gives { reply }, or { lost } with the reason. */
  async exchange(request, seconds) {
    const { port } = await this.#port;
    const { promise, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, 1000 * seconds, { lost: "time" });
    port.onmessage = ({ data }) => resolve(typeof data === "string" ? { reply: data } : { lost: "crash" });
    port.postMessage(request);
    const outcome = await promise;
    clearTimeout(timer);
    if (outcome.lost) this.close();
    return outcome;
  }

  close() {
    this.#frame.remove(); // Its worker ends with it.
  }
}
