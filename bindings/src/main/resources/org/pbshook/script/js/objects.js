// Jobs, reservations, queues, vnodes and the server. Attributes are fetched from Java when read.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.objects;
  const STATE = Symbol("state");

  const [nameOf, read, write, expires, findObject, isResolved, linkedObject] = [
    "name",
    "read",
    "write",
    "expires",
    "find",
    "isResolved",
    "linkedObject",
  ].map((name) => bridge.direct(name));

  /**
   * The values that wrappers of cached objects have read, but must read again in the next event.
   * @type {[Record<string, unknown>, string][]}
   */
  const expiring = [];
  binding.forgetExpiring = () => {
    for (const [values, name] of expiring) values[name] = undefined;
    expiring.length = 0;
  };

  class PbsObject {
    /** @param {HookObject} hookObject */
    constructor(hookObject) {
      Object.defineProperty(this, STATE, { value: { hookObject, values: {}, isCached: false } });
    }

    toString() {
      return nameOf(state(this).hookObject);
    }

    /** The attributes that are set. Other objects appear by name. */
    toJSON() {
      /** @type {Record<string, unknown>} */
      const json = {};
      for (const [name, type] of attributesOf.get(state(this).hookObject.kind()) ?? []) {
        const value = type in classes ? read(state(this).hookObject, name) : Reflect.get(this, name);
        if (value !== null && String(value) !== "") json[name] = value;
      }
      return json;
    }
  }
  binding.PbsObject = PbsObject;

  /** @type {(object: PbsObject) => {hookObject: HookObject, values: Record<string, unknown>, isCached: boolean}} */
  const state = (object) => /** @type {any} */ (object)[STATE];

  // Assignments to names that no class knows end up here, and Java refuses them.
  Object.setPrototypeOf(
    PbsObject.prototype,
    new Proxy(
      {},
      {
        set: (_, name, value, object) =>
          write(state(object).hookObject, String(name), ...binding.describeAssigned(value)),
      },
    ),
  );

  /** @type {(kind: string, name: unknown, queue?: string) => unknown} */
  const find = (kind, name, queue = "") => binding.wrap(kind, findObject(kind, String(name), queue));
  /** @type {(kind: string, queue?: string) => unknown[]} */
  const list = (kind, queue = "") => {
    const cached = binding.allObjects(kind);
    const wantedQueue = queue ? binding.cachedQueue(queue) : null;
    if (cached === null || (queue && wantedQueue === null))
      return Array.from(api.list(kind, queue), (/** @type {HookObject} */ each) => binding.wrap(kind, each));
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
        return binding.cachedQueue(String(name)) ?? binding.wrap("queue", api.queue(String(name)));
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

  binding.wrap = (kind, hookObject) => (hookObject === null ? null : new classes["_" + kind](hookObject));

  binding.wrapCached = (kind, hookObject, wrapper = new classes["_" + kind](hookObject)) => {
    const wrapperState = state(/** @type {PbsObject} */ (wrapper));
    wrapperState.hookObject = hookObject;
    wrapperState.values = {};
    wrapperState.isCached = true;
    return wrapper;
  };

  /** @param {HookObject} hookObject @param {string} name @param {string} type @param {() => void} expire */
  function fetch(hookObject, name, type, expire) {
    if (type === "pbs_resource") return binding.resourceList(hookObject, name);
    if (type === "pbs_env") return binding.variableList(hookObject, expire);
    const text = read(hookObject, name);
    // As in Python, a job that has no id or names no queue yet has "" for it.
    if (text === null || text === "") return type === "str" || type in classes ? text : null;
    const wrap = binding.fromServer.get(type);
    if (wrap) return wrap(text);
    const queue = type === "_queue" && isResolved(hookObject, name) ? binding.cachedQueue(text) : null;
    if (queue) return queue;
    expire();
    return binding.wrap(type.slice(1), linkedObject(hookObject, name, type.slice(1)));
  }

  /** @param {PbsObject} object @param {string} name @param {string} type */
  function fetchAndKeep(object, name, type) {
    const { hookObject, values, isCached } = state(object);
    const expire = () => void (isCached && expiring.push([values, name]));
    if (isCached && expires(hookObject, name)) expire();
    return (values[name] = fetch(hookObject, name, type, expire));
  }

  /** @param {string} name @param {string} type @returns {(this: any) => unknown} */
  function getter(name, type) {
    return function () {
      const known = this[STATE].values[name];
      return known === undefined ? fetchAndKeep(this, name, type) : known;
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
          write(state(this).hookObject, name, ...binding.describeAssigned(value));
          state(this).values[name] = undefined;
        },
      });
    }
  }
});
