// PBS's value types. Most are plain strings, numbers and booleans; Java checks them and does the arithmetic.
(function (/** @type {Binding} */ binding, /** @type {Bridge} */ bridge) {
  "use strict";
  const api = bridge.values;
  const [construct, sizeText, bytesOf, secondsOf] = ["construct", "size", "bytes", "seconds"].map((name) =>
    bridge.direct(name),
  );

  binding.parseTable = (text) =>
    new Map(text.split("\n").map((line) => /** @type {[string, string]} */ (line.split(" "))));

  binding.parsePairs = (text) => {
    const items = text.split("\0");
    /** @type {Record<string, string>} */
    const entries = Object.create(null);
    for (let i = 0; i + 1 < items.length; i += 2) entries[items[i]] = items[i + 1];
    return entries;
  };

  /** A number that prints as PBS writes it, so that `<`, `>` and arithmetic work on it. */
  class Quantity {
    #text;
    #number;

    /** @param {string} text @param {number} number */
    constructor(text, number) {
      this.#text = text;
      this.#number = number;
    }

    valueOf() {
      return this.#number;
    }

    toString() {
      return this.#text;
    }

    toJSON() {
      return this.#text;
    }
  }

  class Size extends Quantity {
    /** @param {unknown} value */
    constructor(value) {
      if (typeof value === "number" && value < 0) throw new TypeError("a size cannot be negative");
      const text = sizeText(String(value));
      super(text, bytesOf(text));
    }

    get bytes() {
      return this.valueOf();
    }

    /** @param {unknown} other */
    compare(other) {
      return api.compareSizes(String(this), String(other));
    }

    /** @param {unknown} other */
    equals(other) {
      return this.compare(other) === 0;
    }

    /** @param {unknown} other */
    plus(other) {
      return new Size(api.addSizes(String(this), String(other), false));
    }

    /** @param {unknown} other */
    minus(other) {
      return new Size(api.addSizes(String(this), String(other), true));
    }
  }

  class Duration extends Quantity {
    /** @param {unknown} value */
    constructor(value) {
      super(String(value), secondsOf(String(value)));
    }

    get seconds() {
      return this.valueOf();
    }

    /** @param {unknown} other */
    compare(other) {
      return Math.sign(this.seconds - new Duration(other).seconds);
    }

    /** @param {unknown} other */
    equals(other) {
      return this.compare(other) === 0;
    }

    /** @param {unknown} other */
    plus(other) {
      return new Duration(this.seconds + new Duration(other).seconds);
    }

    /** @param {unknown} other */
    minus(other) {
      return new Duration(this.seconds - new Duration(other).seconds);
    }
  }

  class Select extends String {
    /** @param {number | string | Record<number, number | string>} increment */
    increment_chunks(increment) {
      if (typeof increment !== "object") return new Select(api.incrementChunks(String(this), String(increment)));
      const each = this.split("+").map((_, i) => (i in increment ? String(increment[i]) : null));
      return new Select(api.incrementEachChunk(String(this), each));
    }
  }

  class ExecVnode extends String {
    get chunks() {
      return Array.from(api.chunks(String(this)), (hookObject) => ({
        vnode_name: hookObject.name(),
        chunk_resources: binding.resourceList(hookObject, "Resource_List"),
      }));
    }
  }

  /** @type {Record<string, (text: string) => unknown>} */
  const byFamily = {
    TEXT: String,
    OPAQUE: String,
    INTEGER: Number,
    FLOAT: Number,
    BOOLEAN: (text) => text === "1",
    SIZE: (text) => new Size(text),
    DURATION: (text) => new Duration(text),
  };
  /** @type {Record<string, (text: string) => unknown>} */
  const byType = { select: (text) => new Select(text), exec_vnode: (text) => new ExecVnode(text) };

  binding.fromServer = new Map();
  binding.constructors = {};
  for (const [type, family] of binding.parseTable(api.types())) {
    const wrap = byType[type] ?? byFamily[family];
    if (!wrap) continue;
    binding.fromServer.set(type, wrap);
    binding.constructors[type] = (value) => wrap(construct(type, String(value)));
  }
  binding.constructors.size = (value) => new Size(value);
  // So that `value instanceof pbs.size` works.
  for (const [type, cls] of Object.entries({ size: Size, duration: Duration, select: Select, exec_vnode: ExecVnode })) {
    Object.defineProperty(binding.constructors[type], Symbol.hasInstance, {
      value: (/** @type {unknown} */ value) => value instanceof cls,
    });
  }

  binding.describeAssigned = (value) => {
    if (value === null) return ["none", ""];
    const scalar = ["string", "number", "bigint", "boolean"].includes(typeof value);
    const ours = value instanceof Quantity || value instanceof String || value instanceof binding.PbsObject;
    return scalar || ours ? ["literal", String(value)] : [`JavaScript ${typeof value}`, ""];
  };
});
