import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { Call } from '../../execution/call/call.js';
import type { RoundPolicy } from '../../execution/entry.interface.js';
import { McpError } from '../../protocol/mcp.error.js';
import { objectParam } from '../../protocol/params.js';
import { unavailable } from '../../protocol/unavailable.js';
import { lastingCredentialsOf } from '../../sealing/credentials.js';
import { digest } from '../../sealing/digest.js';
import { ownerOf } from '../../sealing/owner.js';
import type { Sealer } from '../../sealing/sealer.js';
import { admit, HEAD, type Head, markOf, marksIn, type RecordedResponse, START } from './admission.js';
import { takeAnswers } from '../questions/answer-intake.js';
import { ChainRecord, type OpenedFields } from './chain-record.js';
import { type ChainState, type ChainStates, START_AGAIN } from './chain-state.js';
import type { ConversationHost } from '../conversation/conversation-host.interface.js';
import { outcomeUnknown } from '../outcome-unknown.js';
import type { ClaimRequest, RequestStateStore } from '../store/request-state.store.js';
import { type Step, type StoredTranscript, Transcript } from '../conversation/transcript.js';

export interface ChainTools {
  readonly states: ChainStates;
  readonly store: RequestStateStore;
  readonly sealer: Sealer;
}

/** Thrown where the record already holds the answer to this request. */
export class Replay extends Error {
  constructor(readonly response: RecordedResponse) {
    super('Replay');
  }
}

const MEMOS = 'memos';
const WAIT_LEASES = 3;

/** A call with all its rounds, as one of them sees it. */
export class Chain implements ConversationHost {
  readonly id: string;
  readonly transcript = new Transcript();
  readonly state?: ChainState;
  readonly keyed: boolean;
  readonly unsolicited?: unknown;
  /** Whether an idempotency key was still free when this round began. */
  private unused = true;
  /** What the last write puts right: marks, and steps whose write may or may not have arrived. */
  private readonly corrections: Record<string, unknown> = {};
  private record?: ChainRecord;
  private readonly answered?: string;
  private boundTo?: string;
  private securing?: Promise<void>;

  constructor(
    private readonly call: Call,
    private readonly sender: HostRequest,
    private readonly policy: RoundPolicy,
    private readonly tools: ChainTools,
  ) {
    const { requestState, inputResponses } = call.params;
    const key = policy.idempotencyKey === undefined ? undefined : call.args[policy.idempotencyKey];
    this.keyed = key !== undefined && key !== null && key !== '';
    if (requestState === undefined || requestState === null) {
      // A renewed token must not free the key. The binding still has the token, so such a retry is refused.
      const owner = this.keyed && ownerOf(sender, call.server, lastingCredentialsOf);
      this.id = owner ? digest('keyed', call.server.info.name, call.entry?.key, owner, key) : randomUUID();
      this.unsolicited = inputResponses;
      if (call.notes) call.notes.chainId = this.id;
      return;
    }
    this.state = tools.states.open(requestState, call, () => this.binding);
    this.id = this.state.chain;
    const answers = takeAnswers(this.state.asked, objectParam(call.params, 'inputResponses'));
    this.answered = digest(answers);
    this.transcript.add(this.state).add({ answers });
    if (call.notes) Object.assign(call.notes, { chainId: this.id, answers });
  }

  get binding(): string {
    return (this.boundTo ??= this.tools.states.bindingOf(this.call, this.sender));
  }

  /** Whether this round has turned to the store. */
  get recorded(): boolean {
    return this.record !== undefined;
  }

  /** With neither state nor key, the same request sent again is a new chain, which knows nothing of these steps. */
  get stepsWouldRepeat(): boolean {
    return !this.state && !this.keyed && this.transcript.steps.size > 0;
  }

  private get submission(): string {
    return this.answered ?? this.binding;
  }

  private get stateId(): string {
    return this.state?.id ?? START;
  }

  secure(): Promise<void> {
    return (this.securing ??= this.claim());
  }

  async saveStep(key: string, step: Step): Promise<void> {
    const field = `step:${digest(this.id, key)}`;
    const started = step.value === undefined && !step.failure;
    const known = started ? this.transcript.steps.get(key) : step;
    this.corrections[field] = known && { steps: [[key, known]] };
    const fields: Record<string, StoredTranscript> = { [field]: { steps: [[key, step]] } };
    if (started && this.transcript.memos.size > 0) fields[MEMOS] = { memos: [...this.transcript.memos] };
    await this.record?.write(fields);
    delete this.corrections[field];
  }

  /** Records how the round ended and gives up the lease, if this round holds one. */
  async release(ending: Omit<Head, 'from' | 'submission' | 'binding'>): Promise<void> {
    const { record, stateId: from, submission, binding } = this;
    if (!record?.held) return;
    const idle = ending.untouched && this.transcript.steps.size === 0;
    const head: Head = { from, submission, binding, ...ending, untouched: idle && this.unused };
    // Nothing can refer to a first round that gave out no state and has no key.
    const keep = this.keyed || this.state !== undefined || ending.next !== undefined;
    try {
      await record.release({ ...this.corrections, [HEAD]: head }, keep);
    } catch (error) {
      // The mark of an attempt that did nothing must not pass for a crash.
      if (idle) void record.abandon();
      throw error;
    }
  }

  /** A missing record is made only where that cannot be mistaken for a lost one. */
  private creation(): ClaimRequest['create'] {
    const { state, tools } = this;
    if (!state) return this.keyed ? 'kept' : 'evictable';
    return !state.recorded && (tools.store.shared || state.issuer === tools.states.issuer)
      ? 'kept'
      : undefined;
  }

  private async claim(): Promise<void> {
    const { call, tools, binding, submission, stateId: state } = this;
    const { leaseMs, idempotencyMs, chainMs, roundMs } = call.server.limits;
    const create = this.creation();
    // A record that a request could make again must outlive every state of its chain, whatever the clocks say.
    const ttlMs = this.keyed ? idempotencyMs : this.policy.harmless ? 2 * chainMs : roundMs + leaseMs;
    const record = (this.record = new ChainRecord(this.id, ttlMs, call, tools.store, tools.sealer));
    const deadline = Date.now() + WAIT_LEASES * leaseMs;

    for (let pause = 0; ; pause = Math.min(2 * pause + 5, 250)) {
      const { status, fields } = await record.claim(
        create,
        create === 'evictable' ? undefined : [markOf(state), submission],
      );
      // A state is given out after its head is written. Without one, the record was lost and its key used again.
      if (status === 'missing' || (this.state?.recorded && !fields.has(HEAD))) {
        if (status === 'claimed') await record.abandon();
        throw this.missingRecord();
      }
      const admission = admit(fields, {
        state,
        submission,
        binding,
        waited: pause > 0 && status === 'claimed',
      });
      if ('run' in admission && status === 'busy') {
        if (Date.now() > deadline || call.signal.aborted)
          throw unavailable('The same request is still running. Send it again later for its result.');
        await setTimeout(pause);
        continue;
      }
      // An unedited method has no journal, so an attempt that may have got as far as the method cannot be repeated.
      if ('run' in admission && !(admission.interrupted && this.policy.opaque))
        return this.load(fields, admission.interrupted);
      if (status === 'claimed') await record.abandon();
      if ('replay' in admission) throw new Replay(admission.replay);
      throw 'refuse' in admission ? admission.refuse : outcomeUnknown('this call');
    }
  }

  private load(fields: OpenedFields, interrupted: boolean): void {
    this.unused = !interrupted && (fields.get(HEAD) as Head | undefined)?.untouched !== false;
    for (const mark of [...marksIn(fields), markOf(this.stateId)]) this.corrections[mark] = undefined;
    for (const [field, value] of fields) {
      if (field === MEMOS || field.startsWith('step:')) this.transcript.add(value as StoredTranscript);
    }
  }

  private missingRecord(): McpError {
    const cause = this.tools.store.shared
      ? 'The store has lost the record of this call.'
      : 'This process has no record of this call. Instances that share requests need McpRedisModule.';
    return McpError.invalidParams(
      `${cause} Nothing was run now, but an earlier attempt may have taken effect: check first. ${START_AGAIN}`,
    );
  }
}
