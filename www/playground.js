// Starts the playground, and does for it what only the browser can: the address, files, the theme,
// and a last word if the wasm fails.

/**
 * The running page; see crate-web/src/playground/mod.rs.
 * @typedef {object} Playground
 * @property {() => void} addRest
 * @property {(fragment: string, json?: string) => void} open
 * @property {(name: string, bytes: Uint8Array, asMachine: boolean) => void} loadFile
 * @property {(text: string) => boolean} paste
 * @property {(event: KeyboardEvent) => boolean} press
 * @property {(text: string) => void} retype
 * @property {(message: string) => void} alert
 */

/** Browsers refuse to change the address more often than about this. */
const SAVE_INTERVAL_MS = 150;
/** The page has surely caught up with a keystroke after this long. */
const LAG_MS = 5000;
const UNSAVED_KEY = `offplan unsaved ${location.pathname}`;
const MAX_FILE_BYTES = 128 << 20;

/** @type {Playground | undefined} */
let playground;
/**
 * Settles when the wasm's second half has loaded, and says whether it did.
 * @type {Promise<boolean> | undefined}
 */
let hasRest;
/** The latest text that the user gave, for the page that reports a failure. */
let typed = "";
let typedAt = 0;

/** @param {string} id */
const byId = (id) => /** @type {HTMLTextAreaElement} */ (document.getElementById(id));

/**
 * Storage may be switched off or full, and the page works without it.
 * @template T
 * @param {() => T} use
 */
function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

// The address

/** @type {{ fragment?: string, json?: string, push: boolean } | undefined} */
let unsaved;
let resting = false;

function writeAddress() {
  const change = unsaved;
  unsaved = undefined;
  resting = change !== undefined;
  if (!change) return;
  setTimeout(writeAddress, SAVE_INTERVAL_MS);
  const write = change.push ? history.pushState : history.replaceState;
  const address = host.address(change.fragment ?? "");
  withStorage(() => write.call(history, change.json ?? null, "", address));
}

function openAddress() {
  [unsaved, typedAt] = [undefined, 0];
  const json = typeof history.state === "string" && !location.hash ? history.state : undefined;
  playground?.open(location.hash.slice(1), json);
}

/** A reload may come before the address has the last change, or the page the last keystrokes. */
function keepUnsaved() {
  const text = Date.now() - typedAt < LAG_MS ? byId("command")?.value : undefined;
  const fragment = unsaved?.fragment ?? location.hash.slice(1);
  const kept = JSON.stringify({ from: location.hash, fragment, text });
  withStorage(() => sessionStorage.setItem(UNSAVED_KEY, kept));
}

function restoreUnsaved() {
  const kept = withStorage(() => JSON.parse(sessionStorage.getItem(UNSAVED_KEY) ?? ""));
  withStorage(() => sessionStorage.removeItem(UNSAVED_KEY));
  // A reload asks for the address as it was at its start, and the old page may change it after that.
  const [visit] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isSamePage = kept && (visit?.type === "reload" || kept.from === location.hash);
  const { fragment, text } = isSamePage ? kept : { fragment: "", text: "" };
  if (fragment) history.replaceState(null, "", host.address(fragment));
  if (location.hash || history.state) openAddress();
  if (text) playground?.retype(text);
}

/** Reads the command from the address without the wasm. */
async function commandInAddress() {
  const packed = location.hash.replace(/^#1\./, "").replaceAll("-", "+").replaceAll("_", "/");
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return String((await new Response(inflated).json()).command);
}

// Files

/**
 * @param {File} file
 * @param {boolean} asMachine
 */
async function load(file, asMachine) {
  /** @param {string} cause */
  const refuse = (cause) => playground?.alert(`${file.name} was not loaded: ${cause}.`);
  if (file.size > MAX_FILE_BYTES) return refuse(`it is over ${MAX_FILE_BYTES >> 20} MiB`);
  const bytes = await file.arrayBuffer().catch(() => refuse("it is a folder, or cannot be read"));
  if (!(await hasRest)) return refuse("part of the page is missing; reload it");
  if (bytes) playground?.loadFile(file.name, new Uint8Array(bytes), asMachine);
}

function acceptDrops() {
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, async (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") for (const file of [...event.dataTransfer.files]) await load(file, false);
    });
  }
}

/** What the wasm may ask for. */
const host = {
  /**
   * @param {string | undefined} fragment
   * @param {string | undefined} json
   * @param {boolean} push
   */
  save(fragment, json, push) {
    if (push) {
      writeAddress();
      resting = false;
    }
    unsaved = { fragment, json, push };
    if (!resting) writeAddress();
  },

  /** @param {string} fragment */
  address: (fragment) => location.href.split("#")[0] + (fragment && `#${fragment}`),

  /**
   * @param {string} name
   * @param {string} text
   */
  download(name, text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  },

  /** @param {boolean} asMachine */
  pickFile(asMachine) {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = () => input.files?.[0] && load(input.files[0], asMachine);
    input.click();
  },

  toggleTheme() {
    const { dataset } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
    dataset.theme = theme;
    withStorage(() => localStorage.setItem("offplan theme", theme));
  },
};

// Starting, and failing

/** @param {string} cause */
async function fail(cause) {
  if (!byId("failure").hidden) return;
  playground = undefined;
  const shown = byId("command")?.value || typed;
  byId("playground").replaceChildren();
  byId("failure").hidden = false;
  byId("failure-cause").textContent = cause;
  byId("reload").onclick = () => location.reload();
  byId("failure-command").value = shown || (await commandInAddress().catch(() => ""));
}

/** @param {unknown} error */
function stopIfPanic(error) {
  if (error instanceof WebAssembly.RuntimeError) {
    fail("offplan has stopped because of a bug of its own. The browser's console has the details.");
  }
}

function listen() {
  addEventListener("error", (event) => stopIfPanic(event.error));
  addEventListener("unhandledrejection", (event) => stopIfPanic(event.reason));
  addEventListener("popstate", openAddress);
  addEventListener("pagehide", keepUnsaved);
  addEventListener("input", ({ target }) => {
    if (target === byId("command")) [typed, typedAt] = [byId("command").value, Date.now()];
  });
  addEventListener("keydown", (event) => {
    if (!event.defaultPrevented && playground?.press(event)) event.preventDefault();
  });
  addEventListener("paste", (event) => {
    const text = event.target === byId("command") && event.clipboardData?.getData("text");
    if (text && playground?.paste(text)) event.preventDefault();
  });
  acceptDrops();
}

/**
 * Adds what the first plan did without: most panels, exports, links and completion.
 * @param {string} address That of the first half.
 * @param {WebAssembly.ModuleImports} first Its exports.
 */
async function loadRest(address, first) {
  const rest = address.replace(/page-first(?=[^/]*$)/, "page-rest");
  try {
    // `cargo xtask serve` gives the wasm in one piece.
    if (rest !== address) {
      const response = await fetch(rest);
      if (!response.ok) throw new Error(`HTTP status ${response.status}`);
      await WebAssembly.instantiate(await response.arrayBuffer(), { first });
    }
  } catch (error) {
    const cause = error instanceof Error ? error.message : error;
    playground?.alert(`Most panels could not be loaded (${cause}). Reload the page to try again.`);
    return false;
  }
  playground?.addRest();
  document.body.classList.add("loaded");
  return true;
}

async function keepForOffline() {
  await navigator.serviceWorker.register("offline.js");
  const loaded = performance.getEntriesByType("resource").map((entry) => entry.name);
  const files = [...new Set([host.address(""), new URL("icon.svg", location.href).href, ...loaded])];
  (await navigator.serviceWorker.ready).active?.postMessage(files);
}

async function start() {
  const theme = withStorage(() => localStorage.getItem("offplan theme"));
  if (theme) document.documentElement.dataset.theme = theme;
  const wasm = await import(new URL("offplan-web.js", import.meta.url).href);
  const address = byId("wasm").getAttribute("href") ?? "";
  const first = await wasm.default({ module_or_path: address });
  listen();
  playground = wasm.startPlayground(byId("playground"), host);
  restoreUnsaved();
  hasRest = loadRest(address, first);
  // Without service workers the page still works offline, but cannot be reloaded there.
  if (await hasRest) keepForOffline().catch(() => {});
}

start().catch((error) => fail(`offplan could not load its WebAssembly: ${error?.message ?? error}`));
