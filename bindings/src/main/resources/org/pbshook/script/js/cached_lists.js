// JavaScript's copies of Java's cached lists: wrappers that are reused between runs, with the values they have read.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.cachedLists;

  /** @type {Map<string, {version: number, wrappers: any[]}>} */
  const copies = new Map();
  /** @type {Map<string, object>} */
  let queues = new Map();

  binding.clearCachedLists = () => copies.clear();

  binding.allObjects = (kind) => {
    // Jobs and vnodes hold on to their queues.
    if (kind !== "queue" && binding.allObjects("queue") === null) return null;
    const version = api.version(kind);
    if (!version) return null;
    const copy = copies.get(kind) ?? { version: 0, wrappers: [] };
    if (version !== copy.version) {
      // An alarm may stop the update halfway, and the next run must then start afresh.
      copies.delete(kind);
      for (const edit of api.edits(kind, copy.version)) {
        const added = Array.from(edit.added(), binding.wrap);
        if (added.length > 1)
          copy.wrappers = copy.wrappers
            .slice(0, edit.index())
            .concat(added, copy.wrappers.slice(edit.index() + edit.removed()));
        else copy.wrappers.splice(edit.index(), edit.removed(), ...added);
      }
      copy.version = version;
      if (kind === "queue") {
        copies.clear();
        queues = new Map(copy.wrappers.map((queue) => [String(queue), queue]));
      }
      copies.set(kind, copy);
    }
    return copy.wrappers;
  };

  binding.cachedQueue = (name) => (binding.allObjects("queue") === null ? null : (queues.get(name) ?? null));
});
