// What pbs.event() returns.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.events;
  const member = bridge.direct("member");
  const accept = bridge.direct("accept");

  /** Thrown by accept() and reject() to end the hook, as SystemExit is in Python. */
  class SystemExit extends Error {
    name = "SystemExit";
  }
  binding.SystemExit = SystemExit;
  const exit = new SystemExit();

  /** @param {any} attribute @returns {object} */
  function directiveAttribute(attribute) {
    const flagNames = () => Array.from(bridge.values.flagNames("ATR_VFLAG_", attribute.flags()));
    return Object.freeze({
      name: attribute.name(),
      resource: attribute.resource(),
      value: attribute.value(),
      op: attribute.op(),
      flags: attribute.flags(),
      sisters: Array.from(attribute.sisters(), directiveAttribute),
      extract_flags_str: flagNames,
      extract_flags_int: () => flagNames().map((name) => bridge.values.constant(name)),
    });
  }

  /** @param {any} directive */
  function management(directive) {
    return Object.freeze({
      cmd: directive.cmd(),
      objtype: directive.objtype(),
      objname: directive.objname(),
      request_time: directive.requestTime(),
      reply_code: directive.replyCode(),
      reply_auxcode: directive.replyAuxcode(),
      reply_choice: directive.replyChoice(),
      reply_text: directive.replyText(),
      attribs: Array.from(directive.attribs(), directiveAttribute),
      toString: () => directive.toString(),
    });
  }

  const ATTRIBUTES = ["type", "hook_name", "hook_type", "requestor", "requestor_host", "freq"];
  /** The kind of object of each parameter. @type {Record<string, string>} */
  const KINDS = {
    job: "job",
    job_o: "job",
    resv: "resv",
    resv_o: "resv",
    resv_list: "resv",
    vnode: "vnode",
    vnode_o: "vnode",
    vnode_list: "vnode",
    src_queue: "queue",
  };

  /** @param {string} name */
  function fetch(name) {
    if (ATTRIBUTES.includes(name)) return member(name);
    if (name !== "management" && !name.endsWith("_list")) return binding.wrap(KINDS[name], member(name));
    api.requireParameter(name);
    if (name === "management") return management(api.management());
    /** @type {HookObject[]} */
    const hookObjects = Array.from(api.list(KINDS[name]));
    return Object.fromEntries(hookObjects.map((each) => [each.name(), binding.wrap(KINDS[name], each)]));
  }

  /** @type {Record<string, unknown>} */
  const methods = {
    then: undefined, // Promises ask every value for this.
    toJSON: undefined,
    accept() {
      accept();
      throw exit;
    },
    reject(message = "") {
      api.reject(String(message));
      throw exit;
    },
  };

  // A member that has been read once becomes the event's own property, which is quicker than passing through a proxy.
  const unread = new Proxy(
    {},
    {
      get(plain, name, event) {
        if (typeof name === "symbol" || name in plain) return Reflect.get(plain, name);
        if (name in methods) return methods[name];
        const value = fetch(name);
        // The next hook of the chain gets the same event.
        if (name === "hook_name") return value;
        const set = () => api.refuseAssignment(name);
        Object.defineProperty(event, name, { get: () => value, set, enumerable: true });
        return value;
      },
      set: (_, name) => api.refuseAssignment(String(name)),
      has: (_, name) => name in methods || ATTRIBUTES.includes(String(name)) || api.hasParameter(String(name)),
    },
  );

  binding.newEvent = () => Object.create(unread);
});
