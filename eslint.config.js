import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "target/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["www/**"], languageOptions: { globals: globals.browser } },
  // Browser tests run in Node and hand functions to the page.
  { files: ["tests/**", "examples/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
