import { Injectable, Logger } from '@nestjs/common';
import { McpConfig } from '../../config/mcp.config.js';
import { BootReport } from '../../discovery/boot-report.js';
import type { Call } from '../../execution/call/call.js';
import type { RoundPolicy } from '../../execution/entry.interface.js';
import type { Result } from '../../protocol/protocol.types.js';
import { SchemaCompiler } from '../../schema/schema-compiler.js';
import { Sealer } from '../../sealing/sealer.js';
import { ChainStates } from './chain-state.js';
import { RequestStateStore } from '../store/request-state.store.js';
import { Round } from './round.js';
import { StepScope } from '../steps/step-scope.js';

/** Runs the requests that may ask the user. */
@Injectable()
export class Rounds {
  constructor(
    readonly states: ChainStates,
    readonly store: RequestStateStore,
    readonly sealer: Sealer,
    readonly schemas: SchemaCompiler,
    readonly stepScope: StepScope,
    private readonly config: McpConfig,
  ) {}

  checkSecret(report: BootReport): void {
    if (this.config.options.secret !== undefined) return;
    if (this.store.shared) {
      report.add(
        'McpModule',
        'the store is shared but "secret" is not set. Give every instance the same one.',
      );
    } else {
      new Logger('McpModule').log(
        'No "secret" is set, so a call that asks the user can be continued only by this process, until it restarts.',
      );
    }
  }

  run(call: Call, policy: RoundPolicy, work: (call: Call) => Promise<Result>): Promise<Result> {
    return new Round(call, policy, this).run(work);
  }
}
