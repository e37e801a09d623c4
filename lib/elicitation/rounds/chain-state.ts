import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import { McpConfig } from '../../config/mcp.config.js';
import type { Call } from '../../execution/call/call.js';
import { McpError } from '../../protocol/mcp.error.js';
import { objectParam } from '../../protocol/params.js';
import { digest } from '../../sealing/digest.js';
import { refuseNewerFormat } from '../../sealing/newer-format.js';
import { clientOf, ownerOf } from '../../sealing/owner.js';
import { Sealer } from '../../sealing/sealer.js';
import { ToolError } from '../../tools/tool.error.js';
import type { Asked, StoredTranscript } from '../conversation/transcript.js';

/** What `requestState` holds. Steps are not here but in the chain's record. */
export interface ChainState extends Omit<StoredTranscript, 'steps'> {
  version: 1;
  chain: string;
  /** Unique to this state. */
  id: string;
  round: number;
  startedAt: number;
  expiresAt: number;
  /** Whether the chain has a record in the store. */
  recorded: boolean;
  /** The process that sealed it. */
  issuer: string;
  asked: [string, Asked][];
}

export const START_AGAIN = 'Start the call again without requestState.';

/** Only the OAuth client that was asked may answer. The binding leaves it out, since idempotency keys are the user's. */
function contextOf({ request }: Call, binding: string): string {
  const client = clientOf(request);
  return client === undefined ? binding : digest(binding, client);
}

/** Seals and opens `requestState`. */
@Injectable()
export class ChainStates {
  readonly issuer = randomUUID();

  constructor(
    private readonly sealer: Sealer,
    private readonly config: McpConfig,
  ) {}

  /** What a state is tied to. It is read from the message as it was sent, since handlers change their arguments. */
  bindingOf(call: Call, sender: HostRequest): string {
    const params = call.pristineParams();
    const args = call.entry?.handler.binder.input.repair(objectParam(params, 'arguments'));
    return digest('state', call.method, call.entry?.key, params.uri, args, ownerOf(sender, this.config));
  }

  seal(state: ChainState, call: Call, binding: string): string {
    const { rounds, stateBytes } = this.config.limits;
    if (state.round > rounds)
      throw new ToolError(`The request was stopped after ${rounds} rounds of questions.`);
    const text = this.sealer.seal(state, contextOf(call, binding));
    if (text.length > stateBytes)
      throw new ToolError(`The request was stopped: its answers exceed ${stateBytes} bytes.`);
    return text;
  }

  open(text: unknown, call: Call, binding: () => string): ChainState {
    const { stateBytes } = this.config.limits;
    if (typeof text !== 'string' || text.length > stateBytes) {
      throw McpError.invalidParams(`"requestState" must be a string of at most ${stateBytes} characters.`);
    }
    refuseNewerFormat(text, 'The requestState', (message) => McpError.invalidParams(message));
    const state = this.sealer.open<ChainState>(text, contextOf(call, binding()));
    if (state?.version !== 1) {
      const cure = this.config.options.secret
        ? ''
        : ' Instances that share requests need the same "secret" in McpModule.';
      throw McpError.invalidParams(
        `Invalid requestState: it was altered, or belongs to another caller, call or server. ${START_AGAIN}${cure}`,
      );
    }
    if (Date.now() > state.expiresAt)
      throw McpError.invalidParams(`The requestState has expired. ${START_AGAIN}`);
    return state;
  }
}
