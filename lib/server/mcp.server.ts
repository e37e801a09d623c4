import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { McpConfig } from '../config/mcp.config.js';
import { optionProblems } from '../config/option-problems.js';
import { BootReport } from '../discovery/boot-report.js';
import { McpExplorer } from '../discovery/mcp.explorer.js';
import { Rounds } from '../elicitation/rounds/rounds.js';
import { CallScope } from '../execution/call/call-scope.js';
import type { Call } from '../execution/call/call.js';
import type { Entry } from '../execution/entry.interface.js';
import { isContextType } from '../execution/call/mcp.context.js';
import { NestContainer } from '../execution/nest/nest-container.js';
import { Sealer } from '../sealing/sealer.js';
import { Streams } from '../subscriptions/streams.js';
import type { ListName } from '../subscriptions/topics.js';
import { BackgroundRunner } from './dispatch/background.runner.js';
import { Catalog } from './catalog.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { Extensions } from './extensions/extensions.js';
import { ListGuards } from './lists/list-guards.js';
import { McpServers } from './mcp-servers.js';
import { ServerScope } from './server-scope.js';
import { MethodTable } from './dispatch/method-table.js';
import { checkIdleClasses } from './extensions/requirements.js';

/** The life of one server. All the work that does not depend on a request is done at its boot. */
@Injectable()
export class McpServer implements OnModuleInit, OnModuleDestroy {
  private booting?: Promise<void>;
  private changes: Promise<unknown> = Promise.resolve();

  constructor(
    readonly config: McpConfig,
    readonly catalog: Catalog,
    readonly methods: MethodTable,
    readonly sealer: Sealer,
    readonly background: BackgroundRunner,
    readonly moduleRef: ModuleRef,
    readonly extensions: Extensions,
    private readonly explorer: McpExplorer,
    private readonly serverScope: ServerScope,
    private readonly dispatcher: Dispatcher,
    private readonly listGuards: ListGuards,
    private readonly streams: Streams,
    private readonly container: NestContainer,
    private readonly scope: CallScope,
    private readonly rounds: Rounds,
    private readonly report: BootReport,
    private readonly servers: McpServers,
  ) {
    servers.all.push(this);
    // Calls have to finish before any provider is destroyed.
    container.startLast();
  }

  /** The app's own hook may use the registry before Nest has called this one. */
  onModuleInit(): Promise<void> {
    return (this.booting ??= this.boot());
  }

  /** In the first phase of the shutdown, since calls still need the app's other providers. */
  onModuleDestroy(): Promise<void> {
    return this.servers.drain();
  }

  /** @internal Ends the streams, refuses new requests, and waits for the others. */
  drainRequests(): Promise<void> {
    this.streams.closeAll();
    return this.dispatcher.drain(this.config.limits.shutdownMs);
  }

  /** Runs the `authorize` hooks of an entry that a request reaches in another way, such as through a task. */
  async authorize(call: Call, entry: Entry): Promise<void> {
    const use = Object.create(call, { entry: { value: entry } }) as Call;
    for (const extension of this.extensions.all) await extension.authorize?.(use);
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
    this.serverScope.check();
    this.rounds.checkSecret(report);

    const providers = this.serverScope.providers();
    for (const provider of providers) this.extensions.add(provider);
    await report.attempt('McpModule', () => this.dispatcher.prepare());
    const entries = await this.catalog.add(explorer.explore(providers));
    checkIdleClasses(providers, report);
    this.listGuards.prepare(entries, this.dispatcher.endpoint?.guards ?? []);
    report.assertNoProblems('McpModule cannot start');
    if (this.container.isInjected(isContextType)) this.scope.enable();
  }
}
