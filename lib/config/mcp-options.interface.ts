import type { CanActivate, NestInterceptor, Type } from '@nestjs/common';
import type { CacheHints, Implementation } from '../protocol/protocol.types.js';
import type { McpLimits } from './limits.js';

/** What is common to the requests of Express and Fastify. */
export interface HostRequest {
  headers: Record<string, string | string[] | undefined>;
  method?: string;
  body?: unknown;
  user?: unknown;
}

export interface McpModuleOptions extends Implementation {
  /** Tells the model how to use this server. */
  instructions?: string;
  /** Under the app's global prefix. Default: `mcp`. */
  path?: string;
  /** Run for every MCP request, after the app's global guards. */
  guards?: (Type<CanActivate> | CanActivate)[];
  /** Those of the app's guards that also decide what each caller sees in lists. They get no arguments there. */
  listGuards?: Type<CanActivate>[];
  /** The modules whose methods this server serves. Default: all that no other server includes. */
  include?: Type[];
  /** Interceptors that MCP requests leave out. */
  skipInterceptors?: Type<NestInterceptor>[];
  /** Browser origins that may call, besides loopback: `https://app.example.com`. */
  allowedOrigins?: string[];
  /** If given, the `Host` header must be loopback or one of these, with any port unless one is named. */
  allowedHosts?: string[];
  /** Default: `{ ttlMs: 0, cacheScope: 'private' }`. A resource inherits `ttlMs`, but is public only by its own option. */
  cache?: Partial<CacheHints>;
  /** Entries on one page of a list. Default: all, since some hosts read the first page only. */
  pageSize?: number;
  validation?: {
    /** Accept `"5"` for a number, `null` for an optional field, and the like. Default: true. */
    repair?: boolean;
  };
  limits?: Partial<McpLimits>;
  /** Serves clients of the 2025 revisions too. Default: true. */
  legacy?: boolean;
  /** Seals state; at least 32 characters, the same on every instance. Of a list, the first seals and all open. */
  secret?: string | readonly string[];
  /** Names the caller, after the guards have run. Default: the id in `request.user`. */
  principal?(this: void, request: HostRequest): string | undefined;
}
