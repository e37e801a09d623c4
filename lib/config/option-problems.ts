import type { CacheHints } from '../protocol/protocol.types.js';
import { DEFAULT_LIMITS } from './limits.js';
import type { McpModuleOptions } from './mcp-options.interface.js';
import { unknownOptions } from './unknown-options.js';

const OPTIONS = {
  name: true,
  version: true,
  title: true,
  description: true,
  websiteUrl: true,
  icons: true,
  instructions: true,
  path: true,
  guards: true,
  listGuards: true,
  include: true,
  skipInterceptors: true,
  allowedOrigins: true,
  allowedHosts: true,
  cache: true,
  pageSize: true,
  validation: true,
  limits: true,
  legacy: true,
  secret: true,
  principal: true,
} satisfies Record<keyof McpModuleOptions, true>;

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) > 0;

export function* cacheProblems({
  ttlMs = 0,
  cacheScope = 'private',
}: Partial<CacheHints> = {}): Iterable<string> {
  if (ttlMs !== 0 && !isCount(ttlMs)) yield 'cache.ttlMs is not valid. Give whole milliseconds, 0 or more.';
  if (!['public', 'private'].includes(cacheScope))
    yield "cache.cacheScope is not valid. Use 'public' or 'private'.";
}

export function* optionProblems(options: McpModuleOptions): Iterable<string> {
  yield* unknownOptions(options, OPTIONS);
  for (const key of ['name', 'version'] as const) {
    if (typeof options[key] !== 'string' || !options[key]) yield `"${key}" is missing. Give it as a string.`;
  }
  if (!/^[\w./~-]*$/.test(options.path ?? '')) {
    yield '"path" is not a fixed path. Use letters, digits and . _ ~ - / only.';
  }
  for (const origin of options.allowedOrigins ?? []) {
    if (!/^[a-z][\w+.-]*:\/\/[^/*\s]+\/?$/i.test(origin) || !URL.canParse(origin)) {
      yield `"${origin}" in allowedOrigins is not an origin. Write it as https://app.example.com, with no path or wildcard.`;
    }
  }
  for (const host of options.allowedHosts ?? []) {
    if (!/^[\w.:[\]-]+$/.test(host)) {
      yield `"${host}" in allowedHosts is not a host. Write it in ASCII as api.example.com, with no scheme or wildcard.`;
    }
  }
  if (options.pageSize !== undefined && !isCount(options.pageSize)) {
    yield '"pageSize" is not valid. Give a whole number above 0.';
  }
  for (const [name, value] of Object.entries<unknown>(options.limits ?? {})) {
    if (!(name in DEFAULT_LIMITS))
      yield `limits.${name} is unknown. Use ${Object.keys(DEFAULT_LIMITS).join(', ')}.`;
    else if (value !== undefined && !isCount(value))
      yield `limits.${name} is not valid. Give a whole number above 0.`;
  }
  const secrets = options.secret === undefined ? undefined : [options.secret].flat();
  if (secrets?.length === 0 || secrets?.some((secret) => typeof secret !== 'string' || secret.length < 32)) {
    yield '"secret" is too short. Give at least 32 random characters, as from: openssl rand -base64 32';
  }
  yield* cacheProblems(options.cache);
}

/** What would make two servers of one app hard to tell apart. */
export function* neighbourProblems(
  options: McpModuleOptions,
  others: readonly McpModuleOptions[],
): Iterable<string> {
  const pathOf = ({ path = 'mcp' }: McpModuleOptions): string =>
    path.toLowerCase().split('/').filter(Boolean).join('/');
  for (const other of others) {
    if (other.name === options.name) yield `two servers are named "${options.name}". Give each its own name.`;
    if (pathOf(other) === pathOf(options))
      yield `two servers are at "${pathOf(options)}". Give each its own path.`;
  }
}
