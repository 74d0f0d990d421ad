// Jobs, reservations, queues, vnodes and the server. Attributes are fetched from Java when read.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.objects;
  const STATE = Symbol("state");

  /** @type {Map<string, string>} */
  let resourceTypes = new Map();
  binding.loadResourceTypes = () => {
    resourceTypes = binding.parseTable(api.resourceTypes());
  };

  /** @param {HookObject} hookObject @param {string} attribute @param {string} name */
  function readResource(hookObject, attribute, name) {
    const text = api.readResource(hookObject, attribute, name, true);
    if (text === null || text === "") return null;
    // Neither an indirect resource (@vnode) nor a limit ([u:alice=4]) is of the resource's type.
    const wrap = text[0] === "@" || text[0] === "[" ? null : binding.fromServer.get(resourceTypes.get(name) ?? "");
    return wrap ? wrap(text) : text;
  }

  binding.resourceList = (hookObject, attribute) => {
    const isCached = hookObject.isCached(attribute);
    const read = (/** @type {string} */ name) => readResource(hookObject, attribute, name);
    const keys = () =>
      api
        .resourceNames(hookObject, attribute)
        .split(" ")
        .filter((/** @type {string} */ name) => name && read(name) !== null);
    /** @type {() => [string, unknown][]} */
    const entries = () => keys().map((/** @type {string} */ name) => [name, read(name)]);
    const write = (/** @type {string | symbol} */ name, /** @type {unknown} */ value) =>
      Boolean(api.writeResource(hookObject, attribute, String(name), ...binding.describeAssigned(value)));
    /** @type {Record<string | symbol, unknown>} */
    const methods = {
      keys,
      [Symbol.iterator]: () => entries()[Symbol.iterator](),
      toString: () => api.describeResources(entries().flat().map(String)),
      toJSON: () => Object.fromEntries(entries()),
      then: undefined, // Promises ask every value for this.
    };
    return new Proxy(methods, {
      get(cache, name) {
        if (typeof name === "symbol" || name in cache) return cache[name];
        return isCached ? (cache[name] = read(name)) : read(name);
      },
      set: (_, name, value) => write(name, value),
      deleteProperty: (_, name) => write(name, null),
      has: (_, name) => resourceTypes.has(String(name)),
      ownKeys: keys,
      getOwnPropertyDescriptor: (_, name) =>
        keys().includes(name) ? { value: read(String(name)), enumerable: true, configurable: true } : undefined,
    });
  };

  /** @param {HookObject} hookObject */
  function variableList(hookObject) {
    const variables = binding.parsePairs(api.variables(hookObject));
    const describe = () => Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    Object.setPrototypeOf(variables, {
      [Symbol.iterator]: () => Object.entries(variables)[Symbol.iterator](),
      [Symbol.toPrimitive]: () => describe().join(","),
    });
    const remove = (/** @type {string} */ name) => {
      api.writeVariable(hookObject, name, null);
      return delete variables[name];
    };
    return new Proxy(variables, {
      set(_, key, value) {
        const name = String(key);
        const text = bridge.values.checkVariable(name, String(value), false);
        if (value === null || value === undefined) return remove(name);
        api.writeVariable(hookObject, name, (variables[name] = text));
        return true;
      },
      deleteProperty: (_, name) => remove(String(name)),
    });
  }

  class PbsObject {
    /** @param {HookObject} hookObject */
    constructor(hookObject) {
      Object.defineProperty(this, STATE, { value: { hookObject, cache: {} } });
    }

    toString() {
      return state(this).hookObject.name();
    }

    /** The attributes that are set. Other objects appear by name. */
    toJSON() {
      /** @type {Record<string, unknown>} */
      const json = {};
      for (const [name, type] of attributesOf.get(state(this).hookObject.kind()) ?? []) {
        const value = type in classes ? api.read(state(this).hookObject, name) : Reflect.get(this, name);
        if (value !== null && String(value) !== "") json[name] = value;
      }
      return json;
    }
  }
  binding.PbsObject = PbsObject;

  /** @type {(object: PbsObject) => {hookObject: HookObject, cache: Record<string, unknown>}} */
  const state = (object) => /** @type {any} */ (object)[STATE];

  // Assignments to names that no class knows end up here, and Java refuses them.
  Object.setPrototypeOf(
    PbsObject.prototype,
    new Proxy(
      {},
      {
        set: (_, name, value, object) =>
          api.write(state(object).hookObject, String(name), ...binding.describeAssigned(value)),
      },
    ),
  );

  /** @type {(kind: string, name: unknown, queue?: string) => unknown} */
  const find = (kind, name, queue = "") => binding.wrap(api.find(kind, String(name), queue));
  /** @type {(kind: string, queue?: string) => unknown[]} */
  const list = (kind, queue = "") => {
    const cached = binding.allObjects(kind);
    const wantedQueue = queue ? binding.cachedQueue(queue) : null;
    if (cached === null || (queue && wantedQueue === null)) return Array.from(api.list(kind, queue), binding.wrap);
    return queue ? cached.filter((job) => job.queue === wantedQueue) : cached.slice();
  };

  /** @type {Record<string, typeof PbsObject>} */
  const classes = {
    _job: class Job extends PbsObject {},
    _resv: class Reservation extends PbsObject {},
    _vnode: class Vnode extends PbsObject {
      /** @returns {string[]} */
      extract_state_strs() {
        return Array.from(bridge.values.flagNames("ND_STATE_", Reflect.get(this, "state")));
      }
      extract_state_ints() {
        return this.extract_state_strs().map((name) => bridge.values.constant(name));
      }
    },
    _queue: class Queue extends PbsObject {
      /** @param {unknown} id */
      job(id) {
        return find("job", id, String(this));
      }
      jobs() {
        return list("job", String(this));
      }
    },
    _server: class Server extends PbsObject {
      /** @param {unknown} id */
      job(id) {
        return find("job", id);
      }
      /** @param {unknown} name */
      queue(name) {
        return binding.cachedQueue(String(name)) ?? binding.wrap(api.queue(String(name)));
      }
      /** @param {unknown} name */
      vnode(name) {
        return find("vnode", name);
      }
      /** @param {unknown} id */
      resv(id) {
        return find("resv", id);
      }
      jobs() {
        return list("job");
      }
      queues() {
        return list("queue");
      }
      vnodes() {
        return list("vnode");
      }
      resvs() {
        return list("resv");
      }
      scheduler_restart_cycle() {
        bridge.events.restartCycle();
      }
    },
  };

  binding.wrap = (hookObject) => (hookObject === null ? null : new classes["_" + hookObject.kind()](hookObject));

  /** @param {HookObject} hookObject @param {string} name @param {string} type */
  function fetch(hookObject, name, type) {
    if (type === "pbs_resource") return binding.resourceList(hookObject, name);
    if (type === "pbs_env") return variableList(hookObject);
    const text = api.read(hookObject, name);
    // As in Python, a job that has no id or names no queue yet has "" for it.
    if (text === null || text === "") return type === "str" || type in classes ? text : null;
    const wrap = binding.fromServer.get(type);
    if (wrap) return wrap(text);
    const queue = type === "_queue" && api.isResolved(hookObject, name) ? binding.cachedQueue(text) : null;
    return queue ?? binding.wrap(api.linkedObject(hookObject, name, type.slice(1)));
  }

  /** @param {string} name @param {string} type @returns {(this: any) => unknown} */
  function getter(name, type) {
    const container = type === "pbs_resource" || type === "pbs_env";
    return function () {
      const cached = this[STATE].cache[name];
      if (cached !== undefined) return cached;
      const { hookObject, cache } = this[STATE];
      const value = fetch(hookObject, name, type);
      if (container ? !hookObject.expiresWithRun(name) : hookObject.isCached(name)) cache[name] = value;
      return value;
    };
  }

  /** @type {Map<string, Map<string, string>>} */
  const attributesOf = new Map();
  for (const [key, cls] of Object.entries(classes)) {
    const attributes = binding.parseTable(api.attributes(key.slice(1)));
    attributesOf.set(key.slice(1), attributes);
    for (const [name, type] of attributes) {
      Object.defineProperty(cls.prototype, name, {
        enumerable: true,
        get: getter(name, type),
        set(value) {
          api.write(state(this).hookObject, name, ...binding.describeAssigned(value));
        },
      });
    }
  }
});
