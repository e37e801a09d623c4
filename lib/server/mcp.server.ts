import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ModuleRef, ModulesContainer } from '@nestjs/core';
import { McpConfig } from '../config/mcp.config.js';
import { optionProblems } from '../config/option-problems.js';
import { BootReport } from '../discovery/boot-report.js';
import { McpExplorer } from '../discovery/mcp.explorer.js';
import { Rounds } from '../elicitation/rounds.js';
import { CallScope } from '../execution/call-scope.js';
import { isContextType } from '../execution/mcp.context.js';
import { NestContainer } from '../execution/nest-container.js';
import { Sealer } from '../sealing/sealer.js';
import { Streams } from '../subscriptions/streams.js';
import type { ListName } from '../subscriptions/topics.js';
import { BackgroundRunner } from './background.runner.js';
import { Catalog } from './catalog.js';
import { Dispatcher } from './dispatcher.js';
import { Extensions } from './extensions.js';
import { McpServers } from './mcp-servers.js';

/** The life of one server. All the work that does not depend on a request is done at its boot. */
@Injectable()
export class McpServer implements OnModuleInit, OnModuleDestroy {
  private booting?: Promise<void>;
  private changes: Promise<unknown> = Promise.resolve();

  constructor(
    readonly config: McpConfig,
    readonly catalog: Catalog,
    readonly sealer: Sealer,
    readonly background: BackgroundRunner,
    readonly moduleRef: ModuleRef,
    private readonly explorer: McpExplorer,
    private readonly extensions: Extensions,
    private readonly dispatcher: Dispatcher,
    private readonly streams: Streams,
    private readonly container: NestContainer,
    private readonly scope: CallScope,
    private readonly rounds: Rounds,
    private readonly report: BootReport,
    private readonly servers: McpServers,
    modules: ModulesContainer,
  ) {
    servers.all.push(this);
    // Nest destroys modules from the root outwards, and calls have to finish before any provider is destroyed.
    for (const module of modules.values()) if (module.providers.has(McpServer)) module.distance = -1;
  }

  /** The app's own hook may use the registry before Nest has called this one. */
  onModuleInit(): Promise<void> {
    return (this.booting ??= this.boot());
  }

  /** In the first phase of the shutdown, since calls still need the app's other providers. */
  async onModuleDestroy(): Promise<void> {
    this.streams.closeAll();
    await Promise.all([this.dispatcher.drain(this.config.limits.shutdownMs), this.extensions.drain()]);
  }

  /** Serves the decorated methods of an object that is no provider. */
  add(instance: object): Promise<void> {
    return this.change(async () => {
      const entries = await this.catalog.add(this.explorer.explore([this.container.wrap(instance)]));
      if (this.report.hasProblems) for (const entry of entries) this.catalog.remove(entry);
      this.report.assertNoProblems('McpRegistry cannot add the entry');
    });
  }

  remove(list: ListName, key: string): Promise<boolean> {
    return this.change(() => this.catalog.remove(this.catalog.find(list, key)));
  }

  private change<T>(work: () => T | Promise<T>): Promise<T> {
    const change = Promise.all([this.onModuleInit(), this.changes]).then(work);
    this.changes = change.catch(() => {});
    return change;
  }

  private async boot(): Promise<void> {
    const { report, config, explorer } = this;
    for (const problem of optionProblems(config.options)) report.add('McpModule', problem);
    if (this.servers.all.some((other) => other !== this && other.config.info.name === config.info.name)) {
      report.add('McpModule', `two servers are named "${config.info.name}". Give each its own name.`);
    }
    this.rounds.checkSecret(report);
    const providers = explorer.providers();
    for (const provider of providers) this.extensions.add(provider);
    await report.attempt('McpModule', () => this.dispatcher.prepare());
    await this.catalog.add(explorer.explore(providers));
    report.assertNoProblems('McpModule cannot start');
    if (this.container.isInjected(isContextType)) this.scope.enable();
  }
}
