import { type CanActivate, Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import { BootReport } from '../discovery/boot-report.js';
import { Call } from '../execution/call.js';
import type { Entry } from '../execution/entry.interface.js';
import type { Dependency } from '../execution/nest-container.js';
import type { Section } from '../execution/section.js';
import { syntheticHttp } from '../execution/synthetic-http.js';
import { McpError } from '../protocol/mcp.error.js';
import type { Result } from '../protocol/protocol.types.js';
import { Extensions } from './extensions.js';
import { paginate } from './pagination.js';

/** Serves the lists, each with what its caller may see. */
@Injectable()
export class Lister {
  private readonly listGuards = new WeakMap<Entry, Dependency<CanActivate>[]>();

  constructor(
    private readonly config: McpConfig,
    private readonly extensions: Extensions,
  ) {}

  /** Hiding an entry protects nothing, so a list guard must be one that guards calls too. */
  checkGuards(
    entries: readonly Entry[],
    endpointGuards: readonly Dependency<CanActivate>[],
    report: BootReport,
  ): void {
    const guards = [...endpointGuards, ...entries.flatMap(({ handler }) => handler.ownGuards)];
    for (const type of this.config.options.listGuards ?? []) {
      if (typeof type === 'function' && guards.some(({ sample }) => sample instanceof type)) continue;
      report.add(
        'McpModule',
        `${type?.name} in listGuards guards nothing. Make it global, or add it to "guards" or @UseGuards.`,
      );
    }
  }

  async list(section: Section, call: Call): Promise<Result> {
    const { cache, options } = this.config;
    const cursor = call.params.cursor ?? undefined;
    const varies =
      Boolean(options.listGuards?.length) || this.extensions.all.some((extension) => extension.isListed);
    const paged = cursor !== undefined || options.pageSize !== undefined;
    if (!varies && !paged) return { [section.name]: section.json, ...cache };

    const entries = varies ? await this.visible(section.sorted, call) : section.sorted;
    const page = paginate(section.name, entries, cursor, options.pageSize);
    const cacheScope = varies ? 'private' : cache.cacheScope;
    return {
      [section.name]: section.jsonOf(page.entries),
      nextCursor: page.nextCursor,
      ttlMs: cache.ttlMs,
      cacheScope,
    };
  }

  private async visible(entries: readonly Entry[], call: Call): Promise<Entry[]> {
    // A guard that refuses one entry must not write to the list's response.
    const { transport, request } = call.exchange;
    const exchange = {
      transport,
      request,
      response: syntheticHttp({}).response,
      streams: false,
      send: () => false,
      onCancel: () => {},
    };
    const probe = new Call(
      this.config,
      { id: call.id, method: call.method, params: {} },
      call.meta,
      exchange,
    );
    const visible: Entry[] = [];
    for (const entry of entries) {
      if (this.extensions.all.some((extension) => extension.isListed?.(call, entry) === false)) continue;
      try {
        await entry.handler.pipeline.authorize(probe, this.guardsOf(entry));
        visible.push(entry);
      } catch (error) {
        if (!(error instanceof McpError) || error.status >= 500) throw error;
      }
    }
    return visible;
  }

  private guardsOf(entry: Entry): Dependency<CanActivate>[] {
    const types = this.config.options.listGuards ?? [];
    const guards =
      this.listGuards.get(entry) ??
      entry.handler.pipeline.guards.filter(({ sample }) => types.some((type) => sample instanceof type));
    this.listGuards.set(entry, guards);
    return guards;
  }
}
