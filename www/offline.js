// A service worker that lets the playground reload without a network. The network always comes
// first, so a new version shows at once.

/** @typedef {Event & { waitUntil(work: Promise<unknown>): void }} LongEvent */
/** @typedef {LongEvent & { request: Request, respondWith(reply: Promise<Response>): void }} Fetch */

const CACHE = `offplan ${location.pathname}`;

/** @param {string[]} files */
async function keepOnly(files) {
  const cache = await caches.open(CACHE);
  await cache.addAll(files);
  // Each version's wasm has names of its own.
  const isOld = (/** @type {Request} */ { url }) => url.endsWith(".wasm") && !files.includes(url);
  await Promise.all((await cache.keys()).filter(isOld).map((old) => cache.delete(old)));
}

/** The page names the files that it loaded. */
addEventListener("message", (event) => {
  const keep = keepOnly(event.data);
  /** @type {LongEvent} */ (/** @type {Event} */ (event)).waitUntil(keep.catch(() => {}));
});

addEventListener("fetch", (plain) => {
  const event = /** @type {Fetch} */ (plain);
  /** @param {unknown} error */
  const fromCache = async (error) =>
    (await caches.match(event.request, { cacheName: CACHE, ignoreSearch: true })) ??
    Promise.reject(error);
  if (event.request.method === "GET") event.respondWith(fetch(event.request).catch(fromCache));
});
