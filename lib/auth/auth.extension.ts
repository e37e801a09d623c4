import { Inject } from '@nestjs/common';
import {
  type Call,
  type Entry,
  type Exchange,
  isRecord,
  type McpConfig,
  McpServers,
  type Result,
} from '../extension/index.js';
import { McpError, McpExtension, type McpExtensionHooks } from '../index.js';
import { AUTH_OPTIONS, type McpAuthOptions } from './auth.options.js';
import { Authenticator, type Grant } from './authenticator.js';
import { COOLDOWN_MS } from './key-set.js';
import type { ProtectedResource } from './protected-resource.js';
import { ProtectedResources } from './protected-resources.js';
import { AUTH, declaredScopes, scopeProblem } from './scopes.decorator.js';

const GRANT = Symbol('grant');
const MAX_DELAY_MS = 2 ** 31 - 1;

/** On the request, so that the later rounds of a 2025-era call, and the reads behind a subscription, find it too. */
const slotOf = ({ request }: Exchange): { [GRANT]?: Grant } => request as object;

const holds = (grant: Grant | undefined, scopes: readonly string[]): boolean =>
  scopes.every((scope) => grant?.scopes.has(scope));

/** Lets a request in by its token, and to an entry by its scopes. */
@McpExtension(AUTH, { settings: false })
export class AuthExtension implements McpExtensionHooks {
  /** Absent unless it is asked for, since it makes every list private. */
  readonly isListed?: McpExtensionHooks['isListed'];
  private readonly entryScopes = new WeakMap<Entry, string[]>();
  private readonly usedScopes = new Set<string>();

  constructor(
    @Inject(AUTH_OPTIONS) { hideByScope }: McpAuthOptions,
    private readonly resources: ProtectedResources,
    private readonly authenticator: Authenticator,
    private readonly servers: McpServers,
  ) {
    if (hideByScope)
      this.isListed = (call, entry) => holds(slotOf(call.exchange)[GRANT], this.scopesOf(entry));
  }

  onEntry(entry: Entry, server: McpConfig): void {
    const scopes = this.scopesOf(entry);
    const [problem] = scopes.flatMap((scope) => scopeProblem(scope) ?? []);
    if (problem) throw new Error(`in @Scopes, ${problem}`);
    if (scopes.length > 0 && this.resources.isLeftOut(server))
      throw new Error(
        `@Scopes has no effect on the server "${server.info.name}". Give it a resource in McpAuthModule.`,
      );
    for (const scope of scopes) this.usedScopes.add(scope);
  }

  async aroundHttp(exchange: Exchange, server: McpConfig, next: () => Promise<number>): Promise<void> {
    const resource = this.resources.of(server);
    if (!resource) return void (await next());
    const grant = await this.grantOf(exchange, resource);
    if (grant.claims) exchange.request.user = grant.claims;
    // A refused request goes on as far as `aroundRequest`, so that the audit sees what it asked for.
    const answered = await next();
    const lacksScope = answered !== 403 && !holds(grant, resource.requiredScopes);
    const refusal =
      grant.refusal ?? (lacksScope ? this.insufficient(grant, resource.requiredScopes) : undefined);

    const status = refusal?.status ?? answered;
    // With no refusal of ours, a 401 is from the app's guard or middleware.
    const challenge =
      refusal || status === 403 ? grant.challenge : status === 401 && ({ error: 'invalid_token' } as const);
    if (challenge) exchange.setHeader?.('WWW-Authenticate', resource.challenge(challenge));
    if (refusal?.status === 503) exchange.setHeader?.('Retry-After', String(COOLDOWN_MS / 1000));
    if (refusal) throw refusal;
  }

  async aroundRequest(call: Call, next: () => Promise<Result>): Promise<Result> {
    const resource = this.resources.of(call.server);
    // A background run was let through by the request that started it.
    if (!resource || call.exchange.transport === 'background') return next();
    const grant = await this.grantOf(call.exchange, resource);
    if (grant.refusal) throw grant.refusal;
    const { request } = call;
    const { user } = request;
    // Later rounds of a 2025-era call, and the reads behind a subscription, reuse a request whose user a guard may have replaced.
    if (grant.claims) request.user = { ...(call.claims = grant.claims) };
    if (call.exchange.transport === 'http' && !holds(grant, resource.requiredScopes))
      throw this.refuse(call, this.entryNamedBy(call));
    // A route's middleware comes before `authorize`, and its answers would show what exists.
    const tool = call.method === 'tools/call' ? this.entryNamedBy(call) : undefined;
    if (tool?.entrance && !holds(grant, this.scopesOf(tool))) throw this.refuse(call, tool);

    const result = await (call.derived ? next().finally(() => (request.user = user)) : next());
    if (call.heldUntil && grant.expiresAt !== undefined) {
      const timer = setTimeout(() => call.release?.(), Math.min(grant.expiresAt - Date.now(), MAX_DELAY_MS));
      timer.unref();
      void call.heldUntil.then(() => clearTimeout(timer));
    }
    // A shared cache would hand it to callers without the scope.
    const exposed = result.cacheScope === 'public' && this.scopesOf(call.entry).length > 0;
    return exposed ? { ...result, cacheScope: 'private' } : result;
  }

  authorize(call: Call): void {
    if (!holds(slotOf(call.exchange)[GRANT], this.scopesOf(call.entry))) throw this.refuse(call, call.entry);
  }

  private async grantOf(exchange: Exchange, resource: ProtectedResource): Promise<Grant> {
    const { request, transport } = exchange;
    // Stdio has no tokens: the caller, and so the scopes, are configured by whoever starts the process.
    return (slotOf(exchange)[GRANT] ??=
      transport === 'stdio'
        ? { scopes: resource.scopesOf(isRecord(request.user) ? request.user : {}) }
        : await this.authenticator.authenticate(request, resource));
  }

  private scopesOf(entry: Entry | undefined): string[] {
    if (!entry) return [];
    let scopes = this.entryScopes.get(entry);
    if (!scopes) this.entryScopes.set(entry, (scopes = declaredScopes(entry)));
    return scopes;
  }

  private entryNamedBy({ server, method, params }: Call): Entry | undefined {
    const route = this.servers.get(server.info.name).methods.get(method);
    try {
      return route && 'locate' in route ? route.locate(params).entry : undefined;
    } catch {
      return undefined;
    }
  }

  private refuse({ exchange, server, meta }: Call, entry: Entry | undefined): McpError {
    const grant = slotOf(exchange)[GRANT];
    const own = this.scopesOf(entry);
    if (!grant || exchange.transport !== 'http')
      return McpError.refusal(
        403,
        `This needs the scopes: ${own.join(' ')}. Add them to the principal's "scope".`,
      );
    const { requiredScopes = [], namedScopes = [] } = this.resources.of(server) ?? {};
    // A 2025-era client asks for just what it is told, and would lose the scopes that it has.
    const usable = meta.protocolVersion < '2026' ? [...namedScopes, ...this.usedScopes] : [];
    return this.insufficient(
      grant,
      [...requiredScopes, ...own],
      usable.filter((scope) => grant.scopes.has(scope)),
    );
  }

  private insufficient(grant: Grant, needed: readonly string[], kept: readonly string[] = []): McpError {
    grant.challenge = { error: 'insufficient_scope', scopes: [...new Set([...needed, ...kept])] };
    return McpError.refusal(403, `This needs a token with the scopes: ${[...new Set(needed)].join(' ')}.`);
  }
}
