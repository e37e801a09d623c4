import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { conceal } from '../execution/failures.js';
import { McpContext } from '../execution/call/mcp.context.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import { Conversation } from './conversation/conversation.js';
import type {
  Effect,
  ElicitAnswer,
  FormQuestion,
  OnceOptions,
  Root,
  SamplingRequest,
  SamplingResult,
  UrlQuestion,
} from './elicit.types.js';
import {
  confirmQuestion,
  formQuestion,
  type Question,
  rootsQuestion,
  samplingQuestion,
  urlQuestion,
} from './questions/questions.js';

/**
 * Asks the user, and guards effects. The handler runs again from the top after each answer, so wrap every effect
 * in `once` or `onCommit`, and every value that must not change in `memo`.
 */
@Injectable()
export class ElicitContext extends McpContext {
  /** Shows a form, or sends the user to a page. */
  elicit<T = JsonObject>(key: string, question: FormQuestion<T>): Promise<ElicitAnswer<T>>;
  elicit(key: string, question: UrlQuestion): Promise<ElicitAnswer<undefined>>;
  elicit(key: string, question: FormQuestion<unknown> | UrlQuestion): Promise<ElicitAnswer<unknown>> {
    return this.ask<ElicitAnswer<unknown>>(key, ({ tools }) =>
      'url' in question
        ? urlQuestion(question)
        : formQuestion(question, tools.schemas.input({ sources: [question.schema], args: [] })),
    );
  }

  /** True only if the user agreed to exactly this message. */
  confirm(key: string, message: string): Promise<boolean> {
    return this.ask(key, () => confirmQuestion(message));
  }

  /** @deprecated MCP 2026-07-28 deprecates sampling. Call a model's API from the server. */
  sample(key: string, request: SamplingRequest): Promise<SamplingResult> {
    return this.ask(key, () => samplingQuestion(request));
  }

  /** @deprecated MCP 2026-07-28 deprecates roots. Take paths as arguments. */
  listRoots(key: string): Promise<Root[]> {
    return this.ask(key, () => rootsQuestion);
  }

  /** Runs an effect in one round only, and replays its value or its failure in the others. */
  once<T>(key: string, effect: Effect<T>, options: OnceOptions = {}): Promise<T> {
    return (
      this.conversation()?.once(key, effect, options) ??
      (async () => effect({ idempotencyKey: randomUUID() }))()
    );
  }

  /** Keeps a value, such as a price, the same in every later round. */
  memo<T>(key: string, compute: () => T | Promise<T>): Promise<T> {
    return this.conversation()?.memo(key, compute) ?? (async () => compute())();
  }

  /** Runs after the call has succeeded, at most once. Outside MCP there is no such moment, and it runs now. */
  onCommit(hook: () => unknown): void {
    const conversation = this.conversation();
    if (conversation) conversation.onCommit(hook);
    else (async () => await hook())().catch((error: unknown) => conceal(error, undefined));
  }

  private ask<T>(key: string, build: (conversation: Conversation) => Question<T>): Promise<T> {
    const conversation = this.conversation();
    if (conversation) return conversation.ask(key, () => build(conversation));
    return Promise.reject(
      new Error(
        `Cannot ask "${key}": there is no MCP client to answer. Only a tool, prompt or resource can ask; check ctx.active first.`,
      ),
    );
  }

  private conversation(): Conversation | undefined {
    const call = this.source.current();
    return call && Conversation.of(call);
  }
}
