import { Inject, Injectable } from '@nestjs/common';
import { LEGACY_VERSIONS, PROTOCOL_VERSION } from '../protocol/protocol.constants.js';
import type { CacheHints, Implementation } from '../protocol/protocol.types.js';
import { DEFAULT_LIMITS, type McpLimits } from './limits.js';
import type { McpModuleOptions } from './mcp-options.interface.js';
import { MCP_OPTIONS } from './mcp.module-definition.js';

/** One server's options, with the defaults filled in. */
@Injectable()
export class McpConfig {
  readonly info: Implementation;
  readonly limits: McpLimits;
  readonly cache: CacheHints;
  readonly supportedVersions: readonly string[];

  constructor(@Inject(MCP_OPTIONS) readonly options: McpModuleOptions) {
    const { name, version, title, description, websiteUrl, icons, cache } = options;
    this.supportedVersions = [PROTOCOL_VERSION, ...(options.legacy === false ? [] : LEGACY_VERSIONS)];
    this.info = { name, version, title, description, websiteUrl, icons };
    const limits = Object.entries<unknown>(options.limits ?? {}).filter(([, value]) => value !== undefined);
    this.limits = { ...DEFAULT_LIMITS, ...Object.fromEntries(limits) };
    this.cache = { ttlMs: cache?.ttlMs ?? 0, cacheScope: cache?.cacheScope ?? 'private' };
  }
}
