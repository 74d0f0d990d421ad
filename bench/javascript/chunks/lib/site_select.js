const MB_PER_CPU = 3900;

class Chunk {
  /** @param {string} text */
  constructor(text) {
    const [, count, rest] = /(?:(\d+)(?::|$))?(.*)/.exec(text) ?? [];
    this.count = Number(count ?? 1);
    /** @type {Record<string, string>} */
    this.resources = Object.fromEntries(
      rest
        .split(":")
        .filter(Boolean)
        .map((part) => part.split("=")),
    );
  }

  get ncpus() {
    return Number(this.resources.ncpus ?? 1);
  }

  get mem() {
    return pbs.size(this.resources.mem);
  }

  fillDefaults() {
    this.resources.mpiprocs ??= String(this.ncpus);
    this.resources.ompthreads ??= String(Math.max(1, Math.floor(this.ncpus / Number(this.resources.mpiprocs))));
    this.resources.mem ??= `${this.ncpus * MB_PER_CPU}mb`;
  }

  toString() {
    return [this.count, ...Object.entries(this.resources).map((item) => item.join("="))].join(":");
  }
}

/** @param {pbs.Select | null} select */
export function parse(select) {
  return String(select ?? "1:ncpus=1")
    .split("+")
    .map((text) => new Chunk(text));
}
