// The page's back end: a server over HTTP, or else Python in the browser. `about` tells which.

import { byId, onClick, randomName } from "./dom.js";
import { Python, Refusal } from "./python.js";

const POLL_MILLISECONDS = 300;

const fetchAbout = async () => (await fetch("about.json")).json();

export { Refusal };
export const about = await fetchAbout();
export const python = new Python(about, showLoading);

/**
 * Ask a route, with an `upload` of { part: files } on a picture route. Gives its answer, or throws
 * a Refusal. The Course tab's routes never go to a server, since they carry the student's code.
 */
export function request(route, fields, options = {}) {
  const isForServer = about.has_server && !route.startsWith("course/");
  return isForServer ? askServer(route, fields, options) : python.ask(route, fields, options);
}

/** Once the server has fetched Python for the browser, the page must learn of its files. */
export const learnAgain = async () => Object.assign(about, await fetchAbout());

export function startBackEnd() {
  if (about.has_server) return;
  python.start().catch(() => {}); // Each request tries again, and reports a failure.
  keepOffline();
}

async function askServer(route, fields, { upload, signal, onProgress }) {
  const job = randomName();
  const { query, body } = packed(fields, upload);
  const poll = async () => {
    const progress = await fetch(`api/progress?job=${job}`).then((response) => response.json()).catch(() => null);
    if (progress) onProgress?.(progress);
  };
  const timer = setInterval(poll, POLL_MILLISECONDS);
  let response, content;
  try {
    response = await fetch(`api/${route}?${new URLSearchParams({ ...query, job })}`, { method: "POST", body, signal });
    content = await (response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob());
  } catch {
    throw new Refusal("No answer came. Is “backtrail serve” still running?");
  } finally {
    clearInterval(timer);
  }
  if (!response.ok) throw new Refusal(content.error ?? "The server refused the request.");
  return content;
}

function packed(fields, upload) {
  if (!upload) return { query: {}, body: JSON.stringify(fields) };
  const body = new FormData();
  body.append("fields", JSON.stringify(fields));
  for (const [part, files] of Object.entries(upload)) files.forEach((file) => body.append(part, file));
  // The name is what the server calls an upload that is too large for it to look into.
  const [first, ...others] = Object.values(upload).flat();
  return { query: { name: others.length ? `${first.name}, with ${others.length} more,` : first.name }, body };
}

function showLoading(progress) {
  const bar = byId("loading");
  bar.hidden = !progress;
  if (progress?.total) bar.value = progress.done / progress.total;
  else bar.removeAttribute("value");
}

/** A service worker keeps the site's files. When a new build takes over, the page should follow. */
async function keepOffline() {
  const { serviceWorker } = navigator; // Browsers offer it only over HTTPS, or on this computer.
  if (!serviceWorker) return;
  if (serviceWorker.controller) {
    onClick("reload", () => location.reload());
    serviceWorker.addEventListener("controllerchange", () => (byId("renewed").hidden = false));
  }
  try {
    await python.files(); // The browser then has them, and need not download them twice.
    await (await serviceWorker.register("service-worker.js")).update();
  } catch {
    // She is offline, or the browser keeps nothing. The page works all the same.
  }
}
