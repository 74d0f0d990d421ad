// Types for checking the binding's own source. Hook authors want bindings/stubs instead.

/** Java objects from org.pbshook.script. */
interface Bridge {
  values: any;
  objects: any;
  cachedLists: any;
  events: any;
  direct(method: string): (...args: unknown[]) => any;
  hostFunctions(): Iterable<HostFunction>;
  raiseWith(raise: (name: string, message: string) => void): void;
}

interface HostFunction {
  id(): string;
  name(): string;
  parameters(): Iterable<string>;
  options(): Iterable<string>;
  isRemoved(): boolean;
}

interface HookObject {
  kind(): string;
  name(): string;
  isStored(): boolean;
}

interface Loader {
  resolve(name: string, from: string): string | null;
  read(file: string): string;
  compile(file: string): (require: unknown, module: unknown, exports: unknown) => void;
}

/** What the binding's files share. Each file adds its part. */
interface Binding {
  parseTable(text: string): Map<string, string>;
  parsePairs(text: string): Record<string, string>;
  fromServer: Map<string, (text: string) => unknown>;
  constructors: Record<string, (value: unknown) => unknown>;
  describeAssigned(value: unknown): [string, string];
  PbsObject: new (hookObject: HookObject) => object;
  resetCachedLists(keep: boolean): void;
  forgetExpiring(): void;
  allObjects(kind: string): any[] | null;
  cachedQueue(name: string): object | null;
  loadResourceTypes(): void;
  resourceList(hookObject: HookObject, attribute: string): object;
  variableList(hookObject: HookObject, onChange: () => void): object;
  wrap(kind: string, hookObject: HookObject | null): object | null;
  wrapCached(kind: string, hookObject: HookObject, wrapper?: object): object;
  SystemExit: new () => Error;
  newEvent(): object;
  requireFrom(file: string): (name: string) => unknown;
  runner: object;
}

declare const Graal: { setUnhandledPromiseRejectionHandler(handler: (error: unknown) => void): void };
