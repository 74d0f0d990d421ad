const js = require("@eslint/js");

const names = ["pbs", "pbshook", "console", "require", "module", "exports", "Graal", "Java"];

module.exports = [
  { ignores: ["**/target/", ".tools/"] },
  js.configs.recommended,
  {
    languageOptions: { sourceType: "commonjs", globals: Object.fromEntries(names.map((name) => [name, "readonly"])) },
    rules: { "no-redeclare": ["error", { builtinGlobals: false }] },
  },
  { files: ["bench/javascript/chunks/**"], languageOptions: { sourceType: "module" } },
];
