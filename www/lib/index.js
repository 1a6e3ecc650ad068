// The JavaScript API. Each function loads the wasm if need be, so there is nothing to set up.

import { expect, read } from "./arguments.js";
import { asError, load, toJson } from "./wasm.js";

/** @import * as rust from "./types.js" */

/**
 * A line as a shell would read it, or its words.
 * @typedef {string | readonly string[]} Command
 */

/**
 * @typedef {object} Options
 * @property {number | string} [clang] The release. By default it is the one in the program's name,
 *   else the machine file's, else the newest.
 * @property {string | object} [machine] A built-in machine's name, or a machine file as text or as
 *   an object. The default is `workstation`.
 * @property {Record<string, string>} [files] Response and config files to add, by path.
 */

/**
 * @typedef {"summary" | "commands" | "phases" | "bindings"
 *   | "html" | "svg" | "dot" | "mermaid" | "shell"} Format
 */

/** @typedef {Options & { command: Command }} Side */

const OPTIONS = ["clang", "machine", "files"];

/**
 * @param {Command} command
 * @param {Options} options
 */
const side = (command, options) => ({ command: expect("command", command), ...read(options, OPTIONS) });

/**
 * @param {string} verb
 * @param {object} request
 */
async function ask(verb, request = {}) {
  const wasm = await load();
  try {
    return wasm.answer(verb, toJson(request));
  } catch (thrown) {
    throw asError(thrown);
  }
}

/**
 * Plans one command. The result is what `offplan --format json` prints. Clang's own errors, and
 * what is not modelled, are part of it.
 * @param {Command} command
 * @param {Options} [options]
 * @returns {Promise<rust.Plan>}
 */
export async function plan(command, options = {}) {
  return JSON.parse(await ask("plan", side(command, options)));
}

/**
 * Plans each command of a build log, a script or a compilation database, as one build.
 * @param {string} text
 * @param {Options} [options]
 * @returns {Promise<rust.Plan[]>}
 */
export async function planBuild(text, options = {}) {
  expect("text", text);
  return JSON.parse(await ask("planBuild", side(text, options)));
}

/**
 * A plan as text. `commands`, `phases` and `bindings` are what clang prints with `-###`,
 * `-ccc-print-phases` and `-ccc-print-bindings`; the other formats are those of the CLI.
 * @param {Command} command
 * @param {Format} format
 * @param {Options} [options]
 * @returns {Promise<string>}
 */
export async function render(command, format, options = {}) {
  return ask("render", { ...side(command, options), format: expect("format", format) });
}

/**
 * What differs between two plans. The second side takes from the first whatever it leaves out.
 * @param {Side} first
 * @param {Partial<Side>} second
 * @returns {Promise<rust.Comparison & { text: string }>} `text` is what the CLI prints.
 */
export async function compare(first, second) {
  const [left, right] = [first, second].map((side) => read(side, ["command", ...OPTIONS]));
  expect("command", left.command);
  const [comparison, text] = JSON.parse(await ask("compare", { ...left, other: { ...left, ...right } }));
  return { ...comparison, text };
}

/**
 * Runs the text of a check file, or with `markdown` the examples in a page.
 * @param {string} text
 * @param {{ files?: Record<string, string>, markdown?: boolean }} [options] `files` holds the
 *   machine files that the text names.
 * @returns {Promise<rust.Report & { passed: boolean, text: string }>} `text` is the report to print.
 */
export async function check(text, options = {}) {
  const request = { text: expect("text", text), ...read(options, ["files", "markdown"]) };
  const [report, printed] = JSON.parse(await ask("check", request));
  return { ...report, passed: report.failures.length === 0, text: printed };
}

/**
 * The releases that are modelled, oldest first.
 * @returns {Promise<number[]>}
 */
export async function releases() {
  return JSON.parse(await ask("releases"));
}

/**
 * The names of the built-in machines.
 * @returns {Promise<string[]>}
 */
export async function machines() {
  return JSON.parse(await ask("machines"));
}
