import { applyDecorators, SetMetadata } from '@nestjs/common';
import { type Entry, RequiresExtension } from '../extension/index.js';

export const AUTH = 'nest-mcp-kit/auth';

// One metadata key for each scope, so that those of classes, methods and a completion's subject add up.
const PREFIX = 'nest-mcp-kit:scope:';
/** RFC 6749, section 3.3. */
const SCOPE_TOKEN = /^[\x21\x23-\x5b\x5d-\x7e]+$/;

export function scopeProblem(scope: unknown): string | undefined {
  if (scope === 'offline_access')
    return '"offline_access" asks for a refresh token, and guards nothing. Remove it.';
  if (typeof scope === 'string' && SCOPE_TOKEN.test(scope)) return undefined;
  return `${JSON.stringify(scope)} is not a scope. Give each on its own, in ASCII, with no space, quote or backslash.`;
}

/** What was given to `@Scopes`, which has yet to be checked. */
export function declaredScopes({ handler: { pipeline } }: Entry): string[] {
  const scopes = [pipeline.type, pipeline.method].flatMap((target) =>
    Reflect.getMetadataKeys(target)
      .filter((key) => typeof key === 'string' && key.startsWith(PREFIX))
      .map((key) => (Reflect.getMetadata(key, target) as { scope: string }).scope),
  );
  return [...new Set(scopes)];
}

/** Lets an MCP request through only with all of these scopes. Those of a class and its method add up. */
export function Scopes(...scopes: [string, ...string[]]): ClassDecorator & MethodDecorator {
  return applyDecorators(
    // An empty list would protect nothing, so it is reported as a scope that is not valid.
    ...(scopes.length > 0 ? scopes : ['']).map((scope) => SetMetadata(PREFIX + scope, { scope })),
    RequiresExtension({ decorator: '@Scopes', extension: AUTH, module: 'McpAuthModule.forRoot()' }),
  );
}
