// require(), for CommonJS modules and JSON files in lib/.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ _bridge, /** @type {Loader} */ loader) {
  "use strict";

  /** @type {Map<string, {exports: unknown}>} */
  const loaded = new Map();

  binding.requireFrom = (from) => (name) => {
    if (name === "pbs" || name === "pbshook") return Reflect.get(globalThis, name);
    const file = loader.resolve(name, from);
    if (file === null) throw new Error(`there is no module '${name}' in lib/`);
    let module = loaded.get(file);
    if (!module) {
      loaded.set(file, (module = { exports: {} }));
      try {
        if (file.endsWith(".json")) module.exports = JSON.parse(loader.read(file));
        else loader.compile(file)(binding.requireFrom(file), module, module.exports);
      } catch (error) {
        loaded.delete(file);
        throw error;
      }
    }
    return module.exports;
  };
});
