// Jobs, reservations, queues, vnodes and the server. Attributes are fetched from Java when read.
(function (/** @type {Face} */ face, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.objects;
  const DRAFT = Symbol("draft");

  /** @type {Map<string, string>} */
  let resourceTypes = new Map();
  face.useResources = () => {
    resourceTypes = face.table(api.resourceTypes());
  };

  /** @param {Draft} draft @param {string} attribute @param {string} name */
  function readResource(draft, attribute, name) {
    const text = api.readResource(draft, attribute, name, true);
    if (text === null || text === "") return null;
    // Neither an indirect resource (@vnode) nor a limit ([u:alice=4]) is of the resource's type.
    const wrap = text[0] === "@" || text[0] === "[" ? null : face.stored.get(resourceTypes.get(name) ?? "");
    return wrap ? wrap(text) : text;
  }

  face.resourceList = (draft, attribute) => {
    const lasts = draft.lasts(attribute);
    const read = (/** @type {string} */ name) => readResource(draft, attribute, name);
    const keys = () =>
      api
        .resourceNames(draft, attribute)
        .split(" ")
        .filter((/** @type {string} */ name) => name && read(name) !== null);
    /** @type {() => [string, unknown][]} */
    const entries = () => keys().map((/** @type {string} */ name) => [name, read(name)]);
    const write = (/** @type {string | symbol} */ name, /** @type {unknown} */ value) =>
      Boolean(api.writeResource(draft, attribute, String(name), ...face.given(value)));
    /** @type {Record<string | symbol, unknown>} */
    const methods = {
      keys,
      [Symbol.iterator]: () => entries()[Symbol.iterator](),
      toString: () => api.describeResources(entries().flat().map(String)),
      toJSON: () => Object.fromEntries(entries()),
      then: undefined, // Promises ask every value for this.
    };
    return new Proxy(methods, {
      get(known, name) {
        if (typeof name === "symbol" || name in known) return known[name];
        return lasts ? (known[name] = read(name)) : read(name);
      },
      set: (_, name, value) => write(name, value),
      deleteProperty: (_, name) => write(name, null),
      has: (_, name) => resourceTypes.has(String(name)),
      ownKeys: keys,
      getOwnPropertyDescriptor: (_, name) =>
        keys().includes(name) ? { value: read(String(name)), enumerable: true, configurable: true } : undefined,
    });
  };

  /** @param {Draft} draft */
  function variableList(draft) {
    const variables = face.pairs(api.variables(draft));
    const describe = () => Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    Object.setPrototypeOf(variables, {
      [Symbol.iterator]: () => Object.entries(variables)[Symbol.iterator](),
      [Symbol.toPrimitive]: () => describe().join(","),
    });
    const remove = (/** @type {string} */ name) => {
      api.writeVariable(draft, name, null);
      return delete variables[name];
    };
    return new Proxy(variables, {
      set(_, key, value) {
        const name = String(key);
        const text = bridge.values.variable(name, String(value), false);
        if (value === null || value === undefined) return remove(name);
        api.writeVariable(draft, name, (variables[name] = text));
        return true;
      },
      deleteProperty: (_, name) => remove(String(name)),
    });
  }

  class PbsObject {
    /** @param {Draft} draft */
    constructor(draft) {
      Object.defineProperty(this, DRAFT, { value: { draft, known: {} } });
    }

    toString() {
      return state(this).draft.name();
    }

    /** The attributes that are set. Other objects appear by name. */
    toJSON() {
      /** @type {Record<string, unknown>} */
      const json = {};
      for (const [name, type] of attributesOf.get(state(this).draft.kind()) ?? []) {
        const value = type in classes ? api.read(state(this).draft, name) : Reflect.get(this, name);
        if (value !== null && String(value) !== "") json[name] = value;
      }
      return json;
    }
  }
  face.PbsObject = PbsObject;

  /** @type {(object: PbsObject) => {draft: Draft, known: Record<string, unknown>}} */
  const state = (object) => /** @type {any} */ (object)[DRAFT];

  // Assignments to names that no class knows end up here, and Java refuses them.
  Object.setPrototypeOf(
    PbsObject.prototype,
    new Proxy(
      {},
      { set: (_, name, value, object) => api.write(state(object).draft, String(name), ...face.given(value)) },
    ),
  );

  /** @type {(kind: string, name: unknown, queue?: string) => unknown} */
  const find = (kind, name, queue = "") => face.wrap(api.find(kind, String(name), queue));
  /** @type {(kind: string, queue?: string) => unknown[]} */
  const list = (kind, queue = "") => {
    const kept = face.everything(kind);
    const only = queue ? face.keptQueue(queue) : null;
    if (kept === null || (queue && only === null)) return Array.from(api.list(kind, queue), face.wrap);
    return queue ? kept.filter((job) => job.queue === only) : kept.slice();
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
        return face.keptQueue(String(name)) ?? face.wrap(api.queue(String(name)));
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

  face.wrap = (draft) => (draft === null ? null : new classes["_" + draft.kind()](draft));

  /** @param {Draft} draft @param {string} name @param {string} type */
  function fetch(draft, name, type) {
    if (type === "pbs_resource") return face.resourceList(draft, name);
    if (type === "pbs_env") return variableList(draft);
    const text = api.read(draft, name);
    // As in Python, a job that has no id or names no queue yet has "" for it.
    if (text === null || text === "") return type === "str" || type in classes ? text : null;
    const wrap = face.stored.get(type);
    if (wrap) return wrap(text);
    const queue = type === "_queue" && api.isResolved(draft, name) ? face.keptQueue(text) : null;
    return queue ?? face.wrap(api.follow(draft, name, type.slice(1)));
  }

  /** @param {string} name @param {string} type @returns {(this: any) => unknown} */
  function getter(name, type) {
    const container = type === "pbs_resource" || type === "pbs_env";
    return function () {
      const remembered = this[DRAFT].known[name];
      if (remembered !== undefined) return remembered;
      const { draft, known } = this[DRAFT];
      const value = fetch(draft, name, type);
      if (container ? !draft.expires(name) : draft.lasts(name)) known[name] = value;
      return value;
    };
  }

  /** @type {Map<string, Map<string, string>>} */
  const attributesOf = new Map();
  for (const [key, cls] of Object.entries(classes)) {
    const attributes = face.table(api.attributes(key.slice(1)));
    attributesOf.set(key.slice(1), attributes);
    for (const [name, type] of attributes) {
      Object.defineProperty(cls.prototype, name, {
        enumerable: true,
        get: getter(name, type),
        set(value) {
          api.write(state(this).draft, name, ...face.given(value));
        },
      });
    }
  }
});
