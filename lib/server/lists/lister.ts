import { Injectable } from '@nestjs/common';
import { McpConfig } from '../../config/mcp.config.js';
import type { Call } from '../../execution/call/call.js';
import type { Entry } from '../../execution/entry.interface.js';
import type { Section } from '../../execution/section.js';
import type { Result } from '../../protocol/protocol.types.js';
import { Extensions } from '../extensions/extensions.js';
import { ListGuards } from './list-guards.js';
import { ListProbes } from './list-probes.js';
import { entriesAfter, pageOf } from './pagination.js';

/** Serves the lists, each with what its caller may see. */
@Injectable()
export class Lister {
  constructor(
    private readonly config: McpConfig,
    private readonly extensions: Extensions,
    private readonly guards: ListGuards,
  ) {}

  async list(section: Section, call: Call): Promise<Result> {
    const { cache, info, options } = this.config;
    const cursor = call.params.cursor ?? undefined;
    const varies =
      this.guards.inUse || this.extensions.all.some((extension) => extension.isListed !== undefined);
    const paged = cursor !== undefined || options.pageSize !== undefined;
    if (!varies && !paged) return { [section.name]: section.json, ...cache };

    const { pageSize = Infinity } = options;
    const list = `${section.name} of ${JSON.stringify(info.name)}`;
    const rest = entriesAfter(list, section.sorted, cursor);
    // One more than a page shows whether another page follows.
    const page = pageOf(list, varies ? await this.visible(rest, call, pageSize + 1) : rest, pageSize);
    return {
      [section.name]: section.jsonOf(page.entries),
      nextCursor: page.nextCursor,
      ttlMs: cache.ttlMs,
      cacheScope: varies ? 'private' : cache.cacheScope,
    };
  }

  private async visible(entries: readonly Entry[], call: Call, limit: number): Promise<Entry[]> {
    const filters = this.extensions.all.filter((extension) => extension.isListed !== undefined);
    const probes = new ListProbes(call);
    const visible: Entry[] = [];
    for (const entry of entries) {
      if (!filters.every((extension) => extension.isListed?.(call, entry))) continue;
      const verdict = this.guards.allow(probes, entry);
      if (typeof verdict === 'boolean' ? verdict : await verdict) visible.push(entry);
      if (visible.length === limit) break;
    }
    return visible;
  }
}
