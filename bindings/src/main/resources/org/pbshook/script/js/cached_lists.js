// JavaScript's copies of Java's cached lists: wrappers that are reused between events, with the values they have read.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.cachedLists;
  const versionOf = bridge.direct("version");

  /** @type {Map<string, {version: number, wrappers: any[]}>} */
  const copies = new Map();
  /** @type {Map<string, any[] | null>} */
  const ofEvent = new Map();
  /** @type {Map<string, object>} */
  let queues = new Map();

  binding.resetCachedLists = (keep) => {
    ofEvent.clear();
    if (!keep) {
      copies.clear();
      queues.clear();
    }
  };

  /** A queue keeps its wrapper when it changes, so that its jobs and vnodes can keep theirs. */
  const wrapQueue = (/** @type {HookObject} */ hookObject) => {
    const wrapper = binding.wrapCached("queue", hookObject, queues.get(hookObject.name()));
    queues.set(hookObject.name(), wrapper);
    return wrapper;
  };

  /** @param {string} kind @param {number} version */
  function update(kind, version) {
    const copy = copies.get(kind) ?? { version: 0, wrappers: [] };
    if (version === copy.version) return copy.wrappers;
    // An alarm may stop the update halfway, and the next run must then start afresh.
    copies.delete(kind);
    const wrap = kind === "queue" ? wrapQueue : (/** @type {HookObject} */ each) => binding.wrapCached(kind, each);
    for (const edit of api.edits(kind, copy.version)) {
      const added = Array.from(edit.added(), wrap);
      if (added.length > 1)
        copy.wrappers = copy.wrappers
          .slice(0, edit.index())
          .concat(added, copy.wrappers.slice(edit.index() + edit.removed()));
      else copy.wrappers.splice(edit.index(), edit.removed(), ...added);
    }
    if (kind === "queue" && (copy.wrappers.length !== queues.size || !copy.version)) {
      copies.clear();
      queues = new Map(copy.wrappers.map((queue) => [String(queue), queue]));
    }
    copy.version = version;
    copies.set(kind, copy);
    return copy.wrappers;
  }

  binding.allObjects = (kind) => {
    let wrappers = ofEvent.get(kind);
    if (wrappers === undefined) {
      // Jobs and vnodes hold on to their queues.
      const usable = kind === "queue" || kind === "resv" || binding.allObjects("queue") !== null;
      const version = usable ? versionOf(kind) : 0;
      ofEvent.set(kind, (wrappers = version ? update(kind, version) : null));
    }
    return wrappers;
  };

  binding.cachedQueue = (name) => (binding.allObjects("queue") === null ? null : (queues.get(name) ?? null));
});
