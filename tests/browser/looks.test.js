// Themes, accessibility and the phone's layout.

import assert from "node:assert/strict";
import {
  PHONE,
  assertAccessible,
  assertNoSidewaysScroll,
  button,
  commandBox,
  jobsOf,
  openTab,
  pageTest,
  sidePanel,
} from "./harness.js";

const BUSY = {
  command: `[1/2] clang++ -fgpu-rdc -O2 a.cu --offload-arch=sm_80 -Wl,-x -nostdinc++ @x.rsp -fno-such
[2/2] clang++ -c a.hip --offload-arch=gfx1`,
};

/** Each step brings other parts of the page into sight. */
const TOUR = {
  "a selected argument": async (page) => {
    await jobsOf(page, "ptxas").getByRole("button", { name: "-O3" }).first().click();
    await button(page, "Inner jobs").click();
  },
  "a flag's preview and a raw view": async (page) => {
    await page.keyboard.press("Escape");
    await openTab(page, "Phases");
    await openTab(page, "Flags");
    await page.getByRole("searchbox", { name: "Search flags" }).fill("rdc");
    await page.getByRole("button", { name: /^-fgpu-rdc/ }).click();
  },
  "an arch's matrix and completion": async (page) => {
    await openTab(page, "Arches");
    await page.getByRole("searchbox", { name: "Search arches" }).fill("hopper");
    await page.getByRole("button", { name: /^sm_90 Hopper/ }).click();
    await commandBox(page).press("End");
    await page.keyboard.type(" --offload-");
    await page.keyboard.press("ArrowDown");
  },
  "a log, messages, the machine editor and the export menu": async (page) => {
    await commandBox(page).fill(BUSY.command);
    await openTab(page, "Plan");
    await button(page, "type its text").click();
    await button(page, "Export").click();
  },
};

for (const options of [{ colorScheme: "light" }, { colorScheme: "dark" }, { viewport: PHONE }]) {
  pageTest(`axe finds no violation: ${options.colorScheme ?? "phone"}`, options, async (page) => {
    await assertAccessible(page, "at the start");
    for (const [where, go] of Object.entries(TOUR)) {
      await go(page);
      await assertAccessible(page, where);
    }
  });
}

pageTest("no example scrolls sideways on a phone", { viewport: PHONE }, async (page) => {
  await openTab(page, "Examples");
  await page.locator(".sheet").waitFor();
  const examples = await page.locator(".examples .row").all();
  assert.ok(examples.length >= 8);
  for (const example of examples) {
    await example.click();
    await assertNoSidewaysScroll(page, await example.textContent());
  }
});

pageTest("on a phone the reason comes into sight", { viewport: PHONE }, async (page) => {
  await button(page, "ptxas, sm_80").click();
  const { y } = await sidePanel(page).getByRole("heading", { name: "ptxas" }).boundingBox();
  assert.ok(y > 0 && y < PHONE.height);
});

pageTest("the theme switches, and stays switched", { colorScheme: "light" }, async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await button(page, "Switch theme").click();
  await page.reload();
  await commandBox(page).waitFor();
  assert.notEqual(await background(), light);
});
