// The recipes in examples/, built by the real tools, and the project's own manual.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { mkdtemp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT, jobsOf, pageTest, serve, shows, site } from "./harness.js";

const RECIPES = {
  mdbook: { assets: "src", page: "src/building.md", build: "mdbook build -d out" },
  sphinx: { assets: "_static", page: "index.rst", build: "sphinx-build -W . out" },
  mkdocs: { assets: "docs", page: "docs/index.md", build: "mkdocs build --strict -d out" },
};

const scratch = await mkdtemp(join(tmpdir(), "offplan-sites-"));
const sites = await serve(scratch);
after(() => rm(scratch, { recursive: true }));

for (const [name, recipe] of Object.entries(RECIPES)) {
  const cwd = join(scratch, name);
  const build = () => spawnSync(recipe.build, { cwd, shell: true, encoding: "utf8" });
  cpSync(join(ROOT, "examples", name), cwd, { recursive: true });
  cpSync(join(ROOT, "dist"), join(cwd, recipe.assets, "offplan"), { recursive: true });
  const url = `${sites.url}${name}/out/`;

  pageTest(`${name} shows a live plan`, { url: null }, async (page) => {
    const built = build();
    assert.equal(built.status, 0, built.stderr);
    await page.goto(url);
    await jobsOf(page, "ptxas").nth(1).getByText("-O3").click();
    await shows(page.locator(".why"), "From -O3");
    await page.getByText("compile comes last").waitFor();
  });

  pageTest(`${name} shows the plan without JavaScript`, { url, javaScriptEnabled: false }, async (page) => {
    await shows(page.locator("offload-plan svg"), "fatbinary");
    await page.getByText("ptxas (sm_90)").click();
    await shows(page.locator("offload-plan details[open] code"), /--gpu-name sm_90.*my_fast_kernel/);
  });

  test(`${name} fails on an example that is not true`, async () => {
    const path = join(cwd, recipe.page);
    await writeFile(path, (await readFile(path, "utf8")).replace("runs 2 times", "runs 3 times"));
    const built = build();
    assert.notEqual(built.status, 0);
    assert.match(built.stderr, /the number of ptxas jobs is 2, not 3/);
  });
}

pageTest("the manual holds every page, its examples draw, and its links lead somewhere", { url: null }, async (page) => {
  const sources = (await readdir(join(ROOT, "docs"))).filter((name) => /^[a-z].*\.md$/.test(name));
  let examples = 0;
  for (const source of sources) {
    const response = await page.goto(`${site.url}manual/${source.replace(/md$/, "html")}`);
    assert.ok(response.ok(), `docs/SUMMARY.md lacks ${source}`);
    for (const href of await page.locator("main a[href]").evaluateAll((all) => all.map((a) => a.href))) {
      const path = href.startsWith(site.url) && href.slice(site.url.length).split("#")[0];
      assert.ok(!path || existsSync(join(ROOT, "dist", path)), `${source} links to ${path}`);
    }
    for (const example of await page.locator("offload-plan").all()) {
      await example.scrollIntoViewIfNeeded();
      await shows(example.locator(".about"), /clang \d+/);
      examples += 1;
    }
  }
  assert.ok(examples >= 10);
});
