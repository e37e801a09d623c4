import { Injectable } from '@nestjs/common';

import type { ConversationHost } from '../../elicitation/conversation/conversation-host.interface.js';
import { Conversation } from '../../elicitation/conversation/conversation.js';
import { Rounds } from '../../elicitation/rounds/rounds.js';
import { CallScope } from '../../execution/call/call-scope.js';
import type { Call } from '../../execution/call/call.js';
import { toMcpError } from '../../execution/failures.js';
import { mirrorArguments } from '../../execution/enhancers/mirror-arguments.js';
import type { McpError } from '../../protocol/mcp.error.js';
import type { Result } from '../../protocol/protocol.types.js';
import { ToolsFeature } from '../../tools/tools.feature.js';
import { Extensions } from '../extensions/extensions.js';
import { execute } from './invoker.js';

/** Stores how a run ended, and says whether that ending is the one that counts. */
export type Settle = (ending: { result: Result } | { error: McpError }) => Promise<boolean>;

/** Runs a tool call away from its request. Guards are left out: the caller passed them when it handed the call over. */
@Injectable()
export class BackgroundRunner {
  constructor(
    private readonly tools: ToolsFeature,
    private readonly rounds: Rounds,
    private readonly scope: CallScope,
    private readonly extensions: Extensions,
  ) {}

  async run(call: Call, host: ConversationHost, settle: Settle): Promise<void> {
    const conversation = new Conversation(call, host, this.rounds);
    Conversation.offer(call, { conversation });

    let settled = false;
    const work = async (): Promise<Result> => {
      const result = await this.resultOf(call, conversation);
      settled = true;
      if ((await settle({ result })) && result.isError !== true) await conversation.commit();
      return result;
    };
    try {
      await this.scope.run(call, this.extensions.wrap('aroundRequest', work));
    } catch (error) {
      if (settled) throw error;
      await settle({ error: toMcpError(error, call) });
    }
  }

  private async resultOf(call: Call, conversation: Conversation): Promise<Result> {
    const { entry, args } = this.tools.locate(call.params);
    call.entry = entry;
    call.request.body = call.args = args;
    entry.entrance?.restore(call);
    mirrorArguments(call);
    const ending = await execute(call).then(
      (result) => ({ result }),
      (error: unknown) => ({ error }),
    );
    await conversation.close();
    const { halt } = conversation.latch;
    const outcome = halt && 'error' in halt ? halt : ending;
    if ('result' in outcome) return outcome.result;
    // An abort that the host asked for is no fault to be logged.
    return call.signal.aborted ? { isError: true, content: [] } : entry.presentError(outcome.error, call);
  }
}
