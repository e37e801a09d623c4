import type { Call } from '../../execution/call/call.js';
import { conceal } from '../../execution/failures.js';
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
  readonly commitHooks: { hook: () => unknown; run?: number }[] = [];
  private readonly keys = new Map<string, { runs: number[]; ended: Promise<unknown> }>();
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
    this.commitHooks.push({ hook, run: this.call.entered ? this.run : undefined });
  }

  /** Lets running steps finish and be recorded. */
  async close(): Promise<void> {
    while (this.running.size > 0) await Promise.allSettled(this.running);
    this.closed = true;
  }

  /** The result stands by now, so a hook's failure is logged and the others still run. */
  async commit(): Promise<void> {
    const last = this.call.attempt;
    for (const { hook, run = last?.run } of this.commitHooks) {
      if (run !== last?.run || !last?.succeeded) continue;
      try {
        await hook();
      } catch (error) {
        conceal(error, this.call);
      }
    }
  }

  private get run(): number {
    return this.call.reruns?.current ?? 0;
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
      const earlier = this.keys.get(key);
      if (earlier?.runs.includes(this.run))
        throw new Error(`The key ${quote(key)} is used twice in one run. Give each helper its own key.`);
      const use = { runs: [...(earlier?.runs ?? []), this.run], ended: Promise.resolve<unknown>(undefined) };
      this.keys.set(key, use);
      // A method that an interceptor retries replays its helpers, once they have finished.
      const replay = (): Promise<T> => (this.latch.halt ? Promise.reject(new Interrupt()) : work());
      return await (use.ended = earlier ? earlier.ended.then(replay, replay) : work());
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
