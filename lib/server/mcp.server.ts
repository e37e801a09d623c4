import { Injectable, type OnModuleInit } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { optionProblems } from '../config/option-problems.js';
import { BootReport } from '../discovery/boot-report.js';
import { McpExplorer } from '../discovery/mcp.explorer.js';
import { Rounds } from '../elicitation/rounds.js';
import { CallScope } from '../execution/call-scope.js';
import { isContextType } from '../execution/mcp.context.js';
import { NestContainer } from '../execution/nest-container.js';
import { Catalog } from './catalog.js';
import { Dispatcher } from './dispatcher.js';

/** Boots one server: all the work that does not depend on a request is done here. */
@Injectable()
export class McpServer implements OnModuleInit {
  constructor(
    private readonly config: McpConfig,
    private readonly explorer: McpExplorer,
    private readonly catalog: Catalog,
    private readonly dispatcher: Dispatcher,
    private readonly container: NestContainer,
    private readonly scope: CallScope,
    private readonly rounds: Rounds,
    private readonly report: BootReport,
  ) {}

  async onModuleInit(): Promise<void> {
    const { report } = this;
    for (const problem of optionProblems(this.config.options)) report.add('McpModule', problem);
    this.rounds.checkSecret(report);
    await report.attempt('McpModule', () => this.dispatcher.prepare());
    await this.catalog.add(this.explorer.explore());
    report.assertNoProblems('McpModule cannot start');
    if (this.container.isInjected(isContextType)) this.scope.enable();
  }
}
