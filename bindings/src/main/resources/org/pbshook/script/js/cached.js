// pbshook.cached(). Its rules are in org.pbshook.functions.cached.
(function (/** @type {Binding} */ binding) {
  "use strict";

  const MAX_PARSED_LENGTH = 8 << 20;
  const ENTRY_OVERHEAD = 400;
  const pbs = Reflect.get(globalThis, "pbs");
  const pbshook = Reflect.get(globalThis, "pbshook");
  const { _call: call, _encode: encode } = pbshook;

  /**
   * The version and the parsed value for each hook and key. Runs share a value, so it is frozen.
   * @type {Map<string, [string, unknown]>}
   */
  const parsed = new Map();
  let parsedLength = 0;

  /** @param {string} slot @param {string} version @param {string} text */
  function parse(slot, version, text) {
    const value = JSON.parse(text, (_, part) => Object.freeze(part));
    parsedLength += text.length + ENTRY_OVERHEAD;
    if (parsedLength > MAX_PARSED_LENGTH) {
      parsed.clear();
      parsedLength = text.length + ENTRY_OVERHEAD;
    }
    parsed.set(slot, [version, value]);
    return value;
  }

  /**
   * Calls the hook's function, and reports how that went.
   * @param {unknown} key @param {string | null} known @param {Function} lookup
   */
  function lookUp(key, known, lookup) {
    let value, text;
    try {
      value = lookup();
    } catch (error) {
      const reply =
        error instanceof binding.SystemExit
          ? call("cached.abandon", key)
          : call("cached.fail", key, known, String(error));
      if (reply.version === null) throw error;
      return reply;
    }
    try {
      text = encode(value);
    } catch (error) {
      call("cached.abandon", key);
      throw error;
    }
    return call("cached.store", key, known, text);
  }

  pbshook.cached = (/** @type {unknown} */ key, /** @type {unknown} */ seconds, /** @type {unknown} */ lookup) => {
    const slot = `${pbs.event().hook_name}/${key}`;
    const [known, value] = parsed.get(slot) ?? [null, null];
    let reply;
    if (seconds === undefined && lookup === undefined) {
      reply = call("cached.last", key, known);
    } else if (typeof lookup !== "function") {
      throw new TypeError(`cached() needs a function to call, not ${typeof lookup}`);
    } else {
      reply = call("cached.read", key, known, seconds);
      if (reply.look_up) reply = lookUp(key, known, lookup);
    }
    if (reply.warning !== null) pbs.logmsg(pbs.LOG_WARNING, reply.warning);
    if (reply.version === null) return null;
    return reply.json === null ? value : parse(slot, reply.version, reply.json);
  };
});
