// pbshook.config(). Its text is JSON as Python writes it, which has NaN and Infinity too.
(function (/** @type {Binding} */ _binding, /** @type {Bridge} */ bridge) {
  "use strict";

  const STRING_OR_NOT_FINITE = /"(?:[^"\\]|\\.)*"|NaN|Infinity/g;

  Reflect.get(globalThis, "pbshook").config = () => {
    /** @type {string} */
    const text = bridge.events.config();
    if (!text.includes("NaN") && !text.includes("Infinity")) return JSON.parse(text);
    // NaN passes through the parser as a string that the text does not have.
    let mark = "not a number";
    while (text.includes(mark)) mark += "!";
    const json = text.replace(STRING_OR_NOT_FINITE, (found) =>
      found === "NaN" ? `"${mark}"` : found === "Infinity" ? "1e999" : found,
    );
    return JSON.parse(json, (_key, value) => (value === mark ? NaN : value));
  };
});
