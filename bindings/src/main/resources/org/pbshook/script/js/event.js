// What pbs.event() returns.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.events;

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

  /** @param {string} name */
  function parameter(name) {
    api.requireParameter(name);
    if (name === "management") return management(api.management());
    if (!name.endsWith("_list")) return binding.wrap(api.object(name));
    /** @type {HookObject[]} */
    const hookObjects = Array.from(api.list(name.slice(0, -"_list".length)));
    return Object.fromEntries(hookObjects.map((hookObject) => [hookObject.name(), binding.wrap(hookObject)]));
  }

  /** @type {Record<string, () => unknown>} */
  const members = {
    type: () => api.type(),
    hook_name: () => api.hookName(),
    hook_type: () => "site",
    requestor: () => api.requestor(),
    requestor_host: () => api.requestorHost(),
    freq: () => api.freq(),
    then: () => undefined, // Promises ask every value for this.
    toJSON: () => undefined,
    accept: () => () => {
      api.accept();
      throw exit;
    },
    reject:
      () =>
      (message = "") => {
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
        const value = name in members ? members[name]() : parameter(name);
        const set = () => api.refuseAssignment(name);
        Object.defineProperty(event, name, { get: () => value, set, enumerable: true });
        return value;
      },
      set: (_, name) => api.refuseAssignment(String(name)),
      has: (_, name) => name in members || api.hasParameter(String(name)),
    },
  );

  binding.newEvent = () => Object.create(unread);
});
