// Resource lists and Variable_List.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.objects;
  const [readResource, writeResource, readVariables, writeVariable, checkVariable] = [
    "readResource",
    "writeResource",
    "variables",
    "writeVariable",
    "checkVariable",
  ].map((name) => bridge.direct(name));

  /** @type {Map<string, string>} */
  let resourceTypes = new Map();
  binding.loadResourceTypes = () => {
    resourceTypes = binding.parseTable(api.resourceTypes());
  };

  /** The target of a resource list's proxy. */
  class Resources {
    /** @param {HookObject} hookObject @param {string} attribute */
    constructor(hookObject, attribute) {
      this.hookObject = hookObject;
      this.attribute = attribute;
      /** The resources that have been read. @type {Map<string | symbol, unknown>} */
      this.known = new Map();
    }

    /** @param {string} name */
    read(name) {
      const text = readResource(this.hookObject, this.attribute, name, true);
      // Neither an indirect resource (@vnode) nor a limit ([u:alice=4]) is of the resource's type.
      const typed = text && text[0] !== "@" && text[0] !== "[";
      const wrap = typed ? binding.fromServer.get(resourceTypes.get(name) ?? "") : undefined;
      const value = wrap ? wrap(text) : text || null;
      this.known.set(name, value);
      return value;
    }

    /** @param {string | symbol} name @param {unknown} value */
    write(name, value) {
      this.known.delete(
        writeResource(this.hookObject, this.attribute, String(name), ...binding.describeAssigned(value)),
      );
      return true;
    }

    /** @returns {string[]} */
    keys() {
      const names = api.resourceNames(this.hookObject, this.attribute).split(" ");
      return names.filter((/** @type {string} */ name) => name && this.read(name) !== null);
    }

    entries() {
      return this.keys().map((name) => [name, this.read(name)]);
    }
  }

  /** @type {Record<string | symbol, (list: Resources) => unknown>} */
  const methods = {
    keys: (list) => list.keys(),
    [Symbol.iterator]: (list) => list.entries()[Symbol.iterator](),
    toString: (/** @type {Resources} */ list) => api.describeResources(list.entries().flat().map(String)),
    toJSON: (list) => Object.fromEntries(list.entries()),
  };

  /** @type {ProxyHandler<Resources>} */
  const resourceHandler = {
    get(list, name) {
      const known = list.known.get(name);
      if (known !== undefined) return known;
      if (Object.hasOwn(methods, name)) return () => methods[name](list);
      // Promises ask every value for "then".
      if (typeof name === "symbol" || name === "then" || name in methods) return Reflect.get(methods, name);
      return list.read(name);
    },
    set: (list, name, value) => list.write(name, value),
    deleteProperty: (list, name) => list.write(name, null),
    has: (_, name) => resourceTypes.has(String(name)),
    ownKeys: (list) => list.keys(),
    getOwnPropertyDescriptor: (list, name) =>
      list.keys().includes(String(name))
        ? { value: list.read(String(name)), enumerable: true, configurable: true }
        : undefined,
  };

  binding.resourceList = (hookObject, attribute) => new Proxy(new Resources(hookObject, attribute), resourceHandler);

  const variableMethods = {
    [Symbol.iterator]() {
      return Object.entries(this)[Symbol.iterator]();
    },
    [Symbol.toPrimitive]() {
      return Object.entries(this)
        .map(([name, value]) => `${name}=${value}`)
        .join(",");
    },
  };

  binding.variableList = (hookObject, onChange) => {
    const variables = Object.setPrototypeOf(binding.parsePairs(readVariables(hookObject)), variableMethods);
    const remove = (/** @type {string} */ name) => {
      onChange();
      writeVariable(hookObject, name, null);
      return delete variables[name];
    };
    return new Proxy(variables, {
      set(_, key, value) {
        const name = String(key);
        const text = checkVariable(name, String(value), false);
        if (value === null || value === undefined) return remove(name);
        onChange();
        writeVariable(hookObject, name, (variables[name] = text));
        return true;
      },
      deleteProperty: (_, name) => remove(String(name)),
    });
  };
});
