// Keeps a static site for use offline. The build puts `BUILD`, its digest and its files, above this.
// A new build is downloaded whole before it takes over. The user's work is not in these caches.

const { scope } = registration; // One host may have several sites, each in its own folder.
const CACHE = `${scope} ${BUILD.digest}`;

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll(BUILD.files.map((name) => new Request(name, { cache: "no-cache" })));
  await skipWaiting();
}

async function activate() {
  const older = (await caches.keys()).filter((name) => name.startsWith(`${scope} `) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await clients.claim();
}

async function respond(request) {
  const address = request.url.split(/[?#]/)[0];
  const kept = await caches.match(address === scope ? "index.html" : address, { cacheName: CACHE });
  // Some hosts redirect index.html to its folder, and a browser opens no page from a redirected copy.
  return kept ? new Response(kept.body, kept) : fetch(request);
}

addEventListener("install", (event) => event.waitUntil(install()));
addEventListener("activate", (event) => event.waitUntil(activate()));
addEventListener("fetch", (event) => event.respondWith(respond(event.request)));
