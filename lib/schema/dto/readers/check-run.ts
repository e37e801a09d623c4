import { formatPath } from '../../issues.js';
import type { Checked, Issue } from '../../schema.types.js';
import { unknownKeyMessage } from '../../unknown-key.js';

/** Far beyond real data, and far from the end of the stack. */
const MAX_DEPTH = 256;

/** How far a value is taken. Each stage includes the ones before it. */
export enum Stage {
  CheckSchema,
  Transform,
  Validate,
}

/** The state of one check: where it is, what it found, and which rules have yet to answer. */
export class CheckRun {
  /** The object whose field is being read. */
  enclosing?: Record<string, unknown> = undefined;
  readonly path: (string | number)[] = [];
  readonly issues: Issue[] = [];
  /** Counts past `maxIssues` too, so that a reader can tell whether its own part failed. */
  failures = 0;
  /** Lowered while reading a value that a transform or a pipe will finish. */
  stage: Stage = Stage.Validate;
  private pending?: Promise<void>[];

  constructor(private readonly maxIssues: number) {}

  get isFull(): boolean {
    return this.failures > 0 && this.failures >= this.maxIssues;
  }

  fail(message: string, key?: string): undefined {
    return this.record(key === undefined ? this.path : [...this.path, key], message);
  }

  /** `inner` is a path within the current value. */
  failWithin(inner: string, message: string): void {
    this.record(this.path, message, !inner || inner.startsWith('[') ? inner : `.${inner}`);
  }

  isTooDeep(): boolean {
    if (this.path.length <= MAX_DEPTH) return false;
    this.record(this.path.slice(0, 8), `is nested more than ${MAX_DEPTH} levels deep`);
    return true;
  }

  failUnknownKeys(input: object, known: ReadonlySet<string>): void {
    for (const key in input) {
      if (this.isFull) return;
      if (!known.has(key)) this.fail(unknownKeyMessage(key, [...known]), key);
    }
  }

  failUnless(verdict: PromiseLike<unknown>, message: () => string): void {
    const path = [...this.path];
    const settled = Promise.resolve(verdict).then((passed) =>
      passed ? undefined : this.record(path, message()),
    );
    // If a later rule throws, nothing awaits this one.
    settled.catch(() => undefined);
    (this.pending ??= []).push(settled);
  }

  result<T>(value: T): Checked<T> | Promise<Checked<T>> {
    if (this.pending) return Promise.all(this.pending).then(() => this.outcome(value));
    return this.outcome(value);
  }

  private outcome<T>(value: T): Checked<T> {
    return this.failures ? { issues: this.issues } : { value };
  }

  private record(path: readonly (string | number)[], message: string, suffix = ''): undefined {
    if (!this.isFull) this.issues.push({ path: formatPath(path) + suffix, message });
    this.failures++;
    return undefined;
  }
}
