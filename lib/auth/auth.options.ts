import { ConfigurableModuleBuilder } from '@nestjs/common';
import { isLoopbackHost, unknownOptions } from '../extension/index.js';
import { scopeProblem } from './scopes.decorator.js';

export interface McpAuthServerOptions {
  /** The authorization server, exactly as its tokens spell it in `iss`. */
  issuer: string;
  /** The URL of the MCP endpoint as clients reach it, in front of any proxy. */
  resource: string;
  /** What `aud` must contain, for a provider that does not put `resource` there. */
  audience?: string;
  /** Where the signing keys are. Default: as the issuer's metadata says. */
  jwksUri?: string;
  /** What clients are told to ask for when they first sign in. */
  scopes?: string[];
  /** What every request needs. */
  requiredScopes?: string[];
  /** The narrower scopes that a scope stands for: `{ 'orders:write': ['orders:read'] }`. */
  impliedScopes?: Record<string, string[]>;
}

export interface McpAuthOptions extends McpAuthServerOptions {
  /** Leaves out of lists what the caller has no scope for. Default: false, so that clients can ask for more. */
  hideByScope?: boolean;
  /** What differs for the app's other servers, by name. False leaves a server to the app's guards alone. */
  servers?: Record<string, (Partial<McpAuthServerOptions> & { resource: string }) | false>;
}

const OPTIONS = {
  issuer: true,
  resource: true,
  audience: true,
  jwksUri: true,
  scopes: true,
  requiredScopes: true,
  impliedScopes: true,
  hideByScope: true,
  servers: true,
} satisfies Record<keyof McpAuthOptions, true>;

export function isSecureUrl(text: unknown): text is string {
  if (typeof text !== 'string' || !URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  return (
    !username && !password && (protocol === 'https:' || (protocol === 'http:' && isLoopbackHost(hostname)))
  );
}

export function* optionProblems(options: McpAuthServerOptions): Iterable<string> {
  const {
    issuer,
    resource,
    audience,
    jwksUri,
    scopes = [],
    requiredScopes = [],
    impliedScopes = {},
  } = options;
  yield* unknownOptions(options, OPTIONS);
  if (!isSecureUrl(issuer) || /[?#\s]/.test(issuer))
    yield '"issuer" is not valid. Give an https URL with no query or fragment; http is for loopback only.';
  if (!/^https?:\/\/[^?#\s]+$/i.test(resource) || !URL.canParse(resource))
    yield '"resource" is not valid. Give the public URL of the endpoint, such as https://api.example.com/mcp.';
  if (jwksUri !== undefined && !isSecureUrl(jwksUri))
    yield '"jwksUri" is not valid. Give an https URL; http is for loopback only.';
  if (audience !== undefined && (typeof audience !== 'string' || !audience))
    yield '"audience" is not valid. Give the text that tokens have in "aud".';
  const lists = [scopes, requiredScopes, Object.keys(impliedScopes), ...Object.values(impliedScopes)];
  if (lists.every(Array.isArray)) yield* lists.flat().flatMap((scope) => scopeProblem(scope) ?? []);
  else yield '"scopes", "requiredScopes" and the values of "impliedScopes" must be lists. Write ["a", "b"].';
}

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: AUTH_OPTIONS } =
  new ConfigurableModuleBuilder<McpAuthOptions>({ moduleName: 'McpAuth' })
    .setClassMethodName('forRoot')
    .build();
