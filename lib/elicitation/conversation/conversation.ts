import type { Call } from '../../execution/call/call.js';
import { conceal } from '../../execution/failures.js';
import { RERUN } from '../../execution/handler.js';
import { quote } from '../../protocol/json.js';
import type { SchemaCompiler } from '../../schema/schema-compiler.js';
import { Asker } from '../questions/asker.js';
import type { ConversationHost } from './conversation-host.interface.js';
import type { Effect, OnceOptions } from '../elicit.types.js';
import { Interrupt } from '../interrupt.js';
import { Journal } from '../steps/journal.js';
import { Latch } from './latch.js';
import type { Question } from '../questions/questions.js';
import type { StepScope } from '../steps/step-scope.js';

const CONVERSATION = Symbol.for('nest-mcp-kit:conversation');

const CALL_IS_OVER =
  'This ElicitContext belongs to a call that has ended. Await every helper before the handler returns.';

export interface ConversationTools {
  readonly schemas: SchemaCompiler;
  readonly stepScope: StepScope;
}

/** One run of a handler: holds its helpers to their rules, and knows how the run ended. */
export class Conversation {
  readonly latch = new Latch();
  readonly commitHooks: { hook: () => unknown; attempt: Call['attempt'] }[] = [];
  private readonly keys = new Map<string, { run: unknown; settled: boolean }>();
  private readonly running = new Set<Promise<unknown>>();
  private closed = false;

  constructor(
    private readonly call: Call,
    readonly host: ConversationHost,
    readonly tools: ConversationTools,
  ) {}

  /** Most calls never use their conversation, so they are given a way to open it. */
  static offer(call: Call, source: { readonly conversation: Conversation }): void {
    call.locals[CONVERSATION] = source;
  }

  static of(call: Call): Conversation | undefined {
    return (call.locals[CONVERSATION] as { conversation: Conversation } | undefined)?.conversation;
  }

  ask<T>(key: string, build: () => Question<T>): Promise<T> {
    const work = (): Promise<T> => new Asker(this.call, this.host, this.latch).ask(key, build());
    // A suspended question is not waited for once the handler has returned without it.
    return this.start(key, work, this.latch.takesQuestions, !this.host.awaitAnswer);
  }

  memo<T>(key: string, compute: () => T | Promise<T>): Promise<T> {
    return this.start(key, () => this.journal().memo(key, compute));
  }

  once<T>(key: string, effect: Effect<T>, options: OnceOptions): Promise<T> {
    return this.start(key, () => this.journal().once(key, effect, options));
  }

  onCommit(hook: () => unknown): void {
    this.assertUsable(!this.latch.halt);
    this.commitHooks.push({ hook, attempt: this.call.attempt });
  }

  /** Lets running steps finish and be recorded. */
  async close(): Promise<void> {
    while (this.running.size > 0) await Promise.allSettled(this.running);
    this.closed = true;
  }

  /** The result stands by now, so a hook's failure is logged and the others still run. */
  async commit(): Promise<void> {
    const last = this.call.attempt;
    for (const { hook, attempt = last } of this.commitHooks) {
      if (attempt !== last || !last?.succeeded) continue;
      try {
        await hook();
      } catch (error) {
        conceal(error, this.call);
      }
    }
  }

  private journal(): Journal {
    return new Journal(this.call, this.host, this.latch, this.tools.stepScope);
  }

  private start<T>(
    key: string,
    work: () => Promise<T>,
    allowed = !this.latch.halt,
    drained = true,
  ): Promise<T> {
    const promise = (async () => {
      this.assertUsable(allowed);
      const use = { run: this.call.locals[RERUN], settled: false };
      const earlier = this.keys.get(key);
      // A method that an interceptor retries replays its helpers, once they have finished.
      if (earlier && (earlier.run === use.run || !earlier.settled))
        throw new Error(`The key ${quote(key)} is used twice in one run. Give each helper its own key.`);
      this.keys.set(key, use);
      try {
        return await work();
      } finally {
        use.settled = true;
      }
    })();
    if (drained) this.running.add(promise);
    // This also marks a rejection as handled, for the questions that a handler never gets to await.
    const forget = (): boolean => this.running.delete(promise);
    promise.then(forget, forget);
    return promise;
  }

  private assertUsable(allowed: boolean): void {
    const step = this.tools.stepScope.keyWithin(this.call);
    if (step !== undefined)
      throw new Error(
        `A helper was called inside ${quote(step)}, which a replay skips. Call it before or after.`,
      );
    if (!allowed) throw new Interrupt();
    if (this.closed) throw new Error(CALL_IS_OVER);
  }
}
