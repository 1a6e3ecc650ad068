// Prints the median milliseconds of one plan in the wasm build of crate-core/examples/many_plans.rs.
import { readFileSync } from "node:fs";

const PLANS_PER_RUN = 500;
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const times = Array.from({ length: 9 }, () => {
  const start = performance.now();
  instance.exports.main(0, 0);
  return (performance.now() - start) / PLANS_PER_RUN;
});
console.log(String(times.sort((a, b) => a - b)[4]));
