// Prints the 95th percentile of the milliseconds from an input event to the updated DOM, while the
// last arch of the given command goes back and forth between sm_90 and sm_90a.
import { commandBox, pageTest, shows } from "../browser/harness.js";

const [WARM_UP, EDITS] = [20, 200];
const command = process.argv[2];

async function edit(box, { command, count }) {
  // Not the lanes: those that are alike are folded, and their names shortened.
  const jobs = () => [...document.querySelectorAll(".job .head")].map((job) => job.textContent);
  const times = [];
  for (let index = 0; index < count; index++) {
    const suffix = index % 2 ? "" : "a";
    const updated = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (jobs().join().includes("sm_90a") !== Boolean(suffix)) return;
        observer.disconnect();
        // A later microtask, so that the rest of the page has been drawn too.
        queueMicrotask(() => resolve(performance.now()));
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    });
    box.value = command + suffix;
    const start = performance.now();
    box.dispatchEvent(new InputEvent("input", { bubbles: true }));
    times.push((await updated) - start);
    await new Promise((later) => setTimeout(later, 50));
  }
  return times;
}

pageTest("typing", { state: { command } }, async (page) => {
  await shows(page.locator(".job .head"), "sm_90");
  const times = await commandBox(page).evaluate(edit, { command, count: WARM_UP + EDITS });
  console.log(String(times.slice(WARM_UP).sort((a, b) => a - b)[Math.floor(0.95 * EDITS)]));
});
