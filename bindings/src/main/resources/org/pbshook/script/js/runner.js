// The globals that hooks see, and what org.pbshook.script.JavaScriptBinding calls to run them.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.events;
  const values = bridge.values;
  const log = bridge.direct("log");
  const newServer = bridge.direct("server");
  // As in org.pbshook.script.HookRun.Reusable.
  const [NOTHING, , EVENT_OBJECTS] = [0, 1, 2];
  let event = binding.newEvent();
  /** @type {object | null} */
  let server = null;

  /** @type {Record<string, any>} */
  const pbs = {
    ...binding.constructors,
    SystemExit: binding.SystemExit,
    hook_config_filename: null,
    pbs_conf: {},
    event: () => event,
    server: () => (server ??= binding.wrap("server", newServer())),
    logmsg: (/** @type {unknown} */ level, /** @type {unknown} */ message) =>
      log(Number.isInteger(level) ? level : -1, String(message)),
    logjobmsg: (/** @type {unknown} */ job, /** @type {unknown} */ message) => api.logJob(String(job), String(message)),
    get_local_nodename: () => api.host(),
    to_bytes: (/** @type {unknown} */ size) => Number(values.toBytes(String(size))),
    size_to_kbytes: (/** @type {unknown} */ size) => Number(values.kilobytes(String(size))),
  };
  for (const type of ["str", "_generic_attr", "job_state", "queue_type", "server_state"]) delete pbs[type];

  const constants = [...binding.parseTable(values.constants())];
  for (const [name, value] of constants) pbs[name] = Number(value);
  for (const [table, prefix] of binding.parseTable(values.reverseTables())) {
    const listed = constants.filter(([name]) => name.startsWith(prefix));
    pbs[table] = Object.fromEntries(listed.map(([name, value]) => [value, name]));
  }

  /** @type {Record<string, new (message: string) => Error>} */
  const errors = { TypeError };
  for (const name of values.errorNames().split(" ")) {
    errors[name] ??= pbs[name] = class extends Error {
      name = name;
    };
  }
  bridge.raiseWith((name, message) => {
    throw new errors[name](message);
  });

  /** Calls a host function. @param {string} name @param {unknown[]} args */
  const call = (name, ...args) => JSON.parse(api.call(name, JSON.stringify(args)));

  const seconds = (/** @type {unknown} */ at) => (at instanceof Date ? at.getTime() / 1000 : at);

  /** @type {Record<string, unknown>} */
  const fairshare = { charge: (/** @type {{id?: string}} */ job) => call("fairshare.charge", job.id ?? job) };

  /** Refuses values that JSON.stringify would drop, or turn into null or {}. @param {unknown} value */
  const encode = (value) =>
    JSON.stringify(value, (_, part) => {
      const lost = typeof part === "number" ? !Number.isFinite(part) : part === undefined || part instanceof Function;
      if (lost || [Map, Set, Promise].some((type) => part instanceof type)) throw new TypeError(`not JSON: ${part}`);
      return part;
    });

  /** @type {Record<string, (key: any, ...rest: any[]) => unknown>} */
  const state = {
    get(key, fallback = null) {
      const text = call("state.get", key);
      return text === null ? fallback : JSON.parse(text);
    },
    items: (prefix = "") =>
      call("state.items", prefix).map((/** @type {string[]} */ [key, text]) => [key, JSON.parse(text)]),
    set: (key, value) => void call("state.set", key, encode(value)),
    delete: (key) => call("state.set", key, null),
    add: (key, amount = 1) => JSON.parse(call("state.add", key, amount)),
    update(key, change, fallback = null) {
      for (;;) {
        const before = call("state.get", key);
        const after = call("state.swap", key, before, encode(change(JSON.parse(before ?? encode(fallback)))));
        if (after !== null) return JSON.parse(after);
      }
    },
  };

  /** @type {Record<string, unknown>} */
  const pbshook = {
    _call: call,
    _encode: encode,
    allocations: {},
    fairshare,
    state,
    read_text: (/** @type {unknown} */ path) => api.readText(String(path)),
    event_key: () => api.key(),
    is_redelivery: () => api.isRedelivery(),
    is_prime: (/** @type {unknown} */ at) => call("prime.is_prime", seconds(at)),
    next_prime_change: (/** @type {unknown} */ at) => {
      const change = call("prime.next_change", seconds(at));
      return change === null ? null : new Date(change * 1000);
    },
    wake: (/** @type {unknown} */ delay = 0) => void call("timer.wake", delay),
  };

  // The other functions that org.pbshook.script.HostFunction declares only pass their arguments on.
  for (const declared of bridge.hostFunctions()) {
    const [first, second] = declared.name().split(".");
    const [owner, name] = second ? [/** @type {object} */ (pbshook[first]), second] : [pbshook, first];
    if (name in owner) continue;
    const id = declared.id();
    const parameters = Array.from(declared.parameters());
    const options = Array.from(declared.options());
    const value = (/** @type {any[]} */ ...args) =>
      call(id, ...parameters.map((_, i) => args[i]), ...options.map((option) => args[parameters.length]?.[option]));
    // A removed function is hidden, and fails with the host's advice.
    Object.defineProperty(owner, name, {
      value,
      enumerable: !declared.isRemoved(),
      writable: true,
      configurable: true,
    });
  }

  /** @param {unknown} value */
  function show(value) {
    if (typeof value !== "object" || value === null || value instanceof Error) return String(value);
    const json = JSON.stringify(value, (_, part) => (part instanceof Map || part instanceof Set ? [...part] : part));
    return json.startsWith('"') ? String(value) : json;
  }

  const logAt =
    (/** @type {number} */ level) =>
    (/** @type {unknown[]} */ ...parts) =>
      log(level, parts.map(show).join(" "));
  const debug = logAt(pbs.LOG_DEBUG);
  const console = { log: debug, info: debug, debug, warn: logAt(pbs.LOG_WARNING), error: logAt(pbs.LOG_ERROR) };

  let clockOffset = 0;
  const RealDate = Date;
  const now = () => RealDate.now() + clockOffset * 1000;
  const ShiftedDate = new Proxy(RealDate, {
    construct: (_, parts, target) => Reflect.construct(RealDate, parts.length ? parts : [now()], target),
    get: (_, name) => (name === "now" ? now : Reflect.get(RealDate, name)),
  });

  for (const [name, value] of Object.entries({ pbs, pbshook, console })) {
    Object.defineProperty(globalThis, name, { value, enumerable: false });
  }

  /** The script's own stack, without the binding's frames. @param {unknown} error */
  function describe(error) {
    if (!(error instanceof Error)) return `uncaught ${show(error)}`;
    const frames = (error.stack ?? "")
      .split("\n")
      .filter((line) => /^\s+at /.test(line) && !line.includes("<pbshook>"));
    return [String(error), ...frames].join("\n");
  }

  /** @type {string | null} */
  let failure = null;
  /** @param {unknown} error */
  function fail(error) {
    if (!(error instanceof binding.SystemExit)) failure ??= describe(error);
  }
  // An exception in an async function is as fatal as any other.
  Graal.setUnhandledPromiseRejectionHandler(fail);

  const require = binding.requireFrom("");
  binding.runner = {
    load_server_facts() {
      binding.loadResourceTypes();
      pbs.pbs_conf = { ...binding.parsePairs(api.conf()) };
    },
    /** @param {Function} hook @param {string} config @param {number} offset @param {number} reusable */
    run(hook, config, offset, reusable) {
      // Remove the globals that the last hook made by assigning to undeclared variables.
      for (const name of Object.keys(globalThis)) Reflect.deleteProperty(globalThis, name);
      failure = null;
      if (reusable !== EVENT_OBJECTS) {
        binding.resetCachedLists(reusable !== NOTHING);
        binding.forgetExpiring();
        event = binding.newEvent();
        server = null;
      }
      pbs.hook_config_filename = config || null;
      clockOffset = offset;
      globalThis.Date = offset ? ShiftedDate : RealDate;
      try {
        hook(require, { exports: {} }, {});
      } catch (error) {
        fail(error);
      }
    },
    failure: () => failure,
  };
});
