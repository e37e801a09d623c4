import { Injectable } from '@nestjs/common';
import { McpConfig } from '../config/mcp.config.js';
import type { Call } from '../execution/call.js';
import type { Section } from '../execution/section.js';
import type { Result } from '../protocol/protocol.types.js';
import { paginate } from './pagination.js';

@Injectable()
export class Lister {
  constructor(private readonly config: McpConfig) {}

  list(section: Section, { params }: Call): Result {
    const { cache, options } = this.config;
    const cursor = params.cursor ?? undefined;
    if (cursor === undefined && options.pageSize === undefined)
      return { [section.name]: section.json, ...cache };
    return { ...paginate(section.name, section.sorted, cursor, options.pageSize), ...cache };
  }
}
