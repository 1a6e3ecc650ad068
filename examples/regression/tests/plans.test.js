// Runs the same check files from JavaScript: node --test tests/plans.test.js

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { check } from "offplan";

for (const name of ["cuda.offplan", "hip.offplan"]) {
  test(name, async () => {
    const report = await check(await readFile(new URL(`../plans/${name}`, import.meta.url), "utf8"));
    assert.ok(report.passed, report.text);
  });
}
