// Types for checking the face's own source. Hook authors want bindings/stubs instead.

/** Java objects from org.pbshook.script. */
interface Bridge {
  values: any;
  objects: any;
  rosters: any;
  events: any;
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

interface Draft {
  kind(): string;
  name(): string;
  isStored(): boolean;
  lasts(attribute: string): boolean;
  expires(attribute: string): boolean;
}

interface Loader {
  resolve(name: string, from: string): string | null;
  read(file: string): string;
  compile(file: string): (require: unknown, module: unknown, exports: unknown) => void;
}

/** What the face's files share. Each adds its part. */
interface Face {
  table(text: string): Map<string, string>;
  pairs(text: string): Record<string, string>;
  stored: Map<string, (text: string) => unknown>;
  constructors: Record<string, (value: unknown) => unknown>;
  given(value: unknown): [string, string];
  PbsObject: new (draft: Draft) => object;
  forgetRosters(): void;
  everything(kind: string): any[] | null;
  keptQueue(name: string): object | null;
  useResources(): void;
  resourceList(draft: Draft, attribute: string): object;
  wrap(draft: Draft | null): object | null;
  SystemExit: new () => Error;
  newEvent(): object;
  requireFrom(file: string): (name: string) => unknown;
  host: object;
}

declare const Graal: { setUnhandledPromiseRejectionHandler(handler: (error: unknown) => void): void };
