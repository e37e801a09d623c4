import type { Call } from '../../execution/call/call.js';
import { quote } from '../../protocol/json.js';
import { digest } from '../../sealing/digest.js';
import { ToolError } from '../../tools/tool.error.js';
import type { ConversationHost } from '../conversation/conversation-host.interface.js';
import type { Effect, OnceOptions } from '../elicit.types.js';
import type { Latch } from '../conversation/latch.js';
import { outcomeUnknown } from '../outcome-unknown.js';
import { recordFailure, replayFailure } from './step-failure.js';
import type { StepScope } from './step-scope.js';
import type { Step } from '../conversation/transcript.js';
import { decodeValue, encodeValue } from './value-codec.js';

/** Runs memos and steps that the transcript lacks, and replays those that it has. Both ways give a decoded copy. */
export class Journal {
  constructor(
    private readonly call: Call,
    private readonly host: ConversationHost,
    private readonly latch: Latch,
    private readonly scope: StepScope,
  ) {}

  async memo<T>(key: string, compute: () => T | Promise<T>): Promise<T> {
    const { memos } = this.host.transcript;
    if (!memos.has(key)) {
      const value = encodeValue(await this.scope.run(this.call, key, compute), `memo(${quote(key)})`);
      // Half of the state is left for the answers and the seal.
      const room = this.call.server.limits.stateBytes / 2;
      if (Buffer.byteLength(JSON.stringify([...memos, value])) > room) {
        throw new Error(
          `memo(${quote(key)}) takes the call's memos past ${room} bytes. Keep an id in place of the data.`,
        );
      }
      memos.set(key, value);
    }
    return decodeValue(memos.get(key) as string);
  }

  async once<T>(key: string, effect: Effect<T>, { idempotent = false }: OnceOptions): Promise<T> {
    await this.orStop(this.host.secure());
    let step = this.host.transcript.steps.get(key);
    if (step?.value === undefined && !step?.failure) {
      if (step && !idempotent) this.latch.stop({ error: outcomeUnknown(`the step ${quote(key)}`) });
      if (this.call.signal.aborted) this.latch.stop({ error: new ToolError('The request was cancelled.') });
      await this.save(key, {});
      step = await this.run(key, effect);
      await this.save(key, step);
    }
    if (step.failure) throw replayFailure(step.failure);
    return decodeValue(step.value as string);
  }

  private async run(key: string, effect: Effect<unknown>): Promise<Step> {
    const idempotencyKey = digest('step', this.host.id, key);
    let result: unknown;
    try {
      result = await this.scope.run(this.call, key, () => effect({ idempotencyKey }));
    } catch (error) {
      return { failure: recordFailure(error) };
    }
    try {
      const value = encodeValue(result, `once(${quote(key)})`);
      if (value.length <= this.call.server.limits.resultBytes) return { value };
      throw new Error('its value is larger than limits.resultBytes. Return an id in place of the data.');
    } catch (error) {
      const message = `The step ${quote(key)} took effect, but ${(error as Error).message}`;
      return { failure: recordFailure(new ToolError(message)) };
    }
  }

  private async save(key: string, step: Step): Promise<void> {
    await this.orStop(this.host.saveStep(key, step));
    this.host.transcript.steps.set(key, step);
  }

  private orStop(operation: Promise<void>): Promise<void> {
    return operation.catch((error: unknown) => this.latch.stop({ error }));
  }
}
