// Loads the wasm on first use, once for the API and all elements.

import init, * as wasm from "../offplan-web.js";

/** @type {Promise<typeof wasm> | undefined} */
let loading;

async function start() {
  const address = new URL("../offplan-web_bg.wasm", import.meta.url);
  /** @type {URL | BufferSource} */
  let source = address;
  if (address.protocol === "file:" && "process" in globalThis) {
    // A name in a variable keeps bundlers from looking for it.
    const files = "node:fs/promises";
    const { readFile } = await import(/* @vite-ignore */ /* webpackIgnore: true */ files);
    source = await readFile(address);
  }
  await init({ module_or_path: source });
  return wasm;
}

export function load() {
  loading ??= start().catch((cause) => {
    loading = undefined;
    throw new Error(`offplan could not load its WebAssembly: ${cause?.message}`, { cause });
  });
  return loading;
}

/**
 * The wasm reports a bad request by throwing its message.
 * @param {unknown} thrown
 */
export const asError = (thrown) => (thrown instanceof Error ? thrown : new Error(String(thrown)));

/**
 * JSON for the wasm, whose strings cannot hold half of a surrogate pair.
 * @param {object} request
 */
export const toJson = (request) =>
  JSON.stringify(request, (_, value) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value,
  );
