// The page draws its first plan from half of the wasm, and loads the rest afterwards.

import assert from "node:assert/strict";
import { machines, releases, render } from "../../dist/lib/index.js";
import {
  becomes,
  commandBox,
  drop,
  jobsOf,
  link,
  menu,
  messages,
  openTab,
  pageTest,
  shows,
  sidePanel,
} from "./harness.js";

const REST = "**/page-rest-*.wasm";
const COMMANDS = [
  "clang++ -O3 a.cu --offload-arch=sm_70,sm_80 -fgpu-rdc",
  "cd /tmp && hipcc -g a.hip --offload-arch=gfx90a",
  "clang -fopenmp -fopenmp-targets=nvptx64 -fsanitize=address a.c",
];

/** Holds the rest back, and gives a way to let it through. */
async function holdRest(page) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(REST, (route) => released.then(() => route.continue()));
  return release;
}

pageTest("the first half plans on every release as the whole does", { url: null }, async (page) => {
  await holdRest(page);
  const loaded = new Set();
  page.on("response", (response) => loaded.add(response.url().split("/").pop()));
  for (const release of await releases()) {
    await page.goto(link({ command: "clang -c a.c", release }));
    await becomes(() => menu(page, "Release").inputValue(), `clang ${release}`);
    for (const command of COMMANDS) {
      await commandBox(page).fill(command);
      const printed = await render(command, "commands", { clang: release });
      const programs = [...printed.matchAll(/^ "(.*?)"/gm)].map((line) => line[1]);
      await becomes(() => page.locator(".jobs > ol > li > .job .program").allTextContents(), programs);
    }
  }
  assert.ok(![...loaded].some((name) => /_bg\.wasm|^offplan\.js|^page-rest/.test(name)), [...loaded].join());
});

pageTest("the first half opens a link to each machine", { url: null }, async (page) => {
  await holdRest(page);
  for (const machine of await machines()) {
    await page.goto(link({ command: "clang -c a.c", machine }));
    await becomes(() => menu(page, "Machine").inputValue(), machine);
    await jobsOf(page, "cc1").waitFor();
  }
});

pageTest("what is asked for too early comes when the rest has loaded", { url: null }, async (page) => {
  const release = await holdRest(page);
  await page.goto(link({ command: COMMANDS[0], tab: "commands" }));
  await shows(page.getByRole("tabpanel"), "This has not loaded yet.");
  await openTab(page, "Arches");
  await shows(sidePanel(page), "This has not loaded yet.");
  const address = page.url();
  await commandBox(page).fill("clang++ -c a.cu --offload-arch=sm_75");
  await drop(page, "build.log", "clang++ -c a.cu --offload-arch=sm_86\n");
  release();
  await shows(page.locator("pre.raw"), "sm_86");
  await shows(sidePanel(page), "Hopper");
  await becomes(() => page.url() !== address, true);
});

const FAILING = { url: null, expectErrors: true };
pageTest("without the rest the page says so, and still plans", FAILING, async (page) => {
  await page.route(REST, (route) => route.fulfill({ status: 404 }));
  await page.goto(link({ command: COMMANDS[0] }));
  await shows(messages(page), "Most panels could not be loaded (HTTP status 404)");
  await commandBox(page).fill("clang++ -c a.cu --offload-arch=sm_75");
  await shows(jobsOf(page, "ptxas"), "sm_75");
});
