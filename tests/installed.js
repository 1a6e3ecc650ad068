// Tries the npm package where `cargo xtask installs` put it: in a copy of examples/vite, built.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { commandBox, jobsOf, pageTest, serve, shows } from "./browser/harness.js";

const project = process.env.PROJECT;
const TOOLS = "cc1 lld bundler cc1";

const vite = await import(pathToFileURL(createRequire(join(project, "main.js")).resolve("vite")));
const server = await vite.createServer({ root: project, logLevel: "warn", server: { host: "127.0.0.1" } });
await server.listen();
after(() => server.close());

const sites = { build: (await serve(join(project, "dist"))).url, server: server.resolvedUrls.local[0] };
const playground = await serve(join(project, "node_modules/offplan/dist"));

test("Node plans a command", () => {
  const script = `import { plan } from "offplan";
    const { jobs } = await plan("clang++ -c a.hip", { clang: 19, machine: "workstation" });
    console.log(jobs.map((job) => job.tool).join(" "));`;
  const options = { cwd: project, encoding: "utf8" };
  assert.equal(execFileSync("node", ["--input-type=module", "-e", script], options).trim(), TOOLS);
});

for (const [name, url] of Object.entries(sites)) {
  pageTest(`the API and the element plan in Vite's ${name}`, { url }, async (page) => {
    await shows(page.locator("#tools"), TOOLS);
    await jobsOf(page, "ptxas").waitFor();
  });
}

pageTest("the package holds the playground", { url: playground.url }, (page) => commandBox(page).waitFor());
