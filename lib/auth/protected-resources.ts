import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { assertValidOptions, type McpConfig, McpServers } from '../extension/index.js';
import { AUTH_OPTIONS, type McpAuthOptions, optionProblems } from './auth.options.js';
import { ProtectedResource } from './protected-resource.js';

/** Which resource each of the app's servers is. */
@Injectable()
export class ProtectedResources implements OnModuleInit {
  private resolved?: Map<McpConfig, ProtectedResource>;

  constructor(
    @Inject(AUTH_OPTIONS) private readonly options: McpAuthOptions,
    private readonly servers: McpServers,
  ) {}

  get all(): ProtectedResource[] {
    return [...this.byServer.values()];
  }

  /** On first use, since the servers are not all built yet when this is. */
  private get byServer(): Map<McpConfig, ProtectedResource> {
    return (this.resolved ??= this.resolve());
  }

  onModuleInit(): void {
    void this.byServer;
  }

  /** Undefined for a server that the options leave out. */
  of(server: McpConfig): ProtectedResource | undefined {
    return this.byServer.get(server);
  }

  isLeftOut({ info }: McpConfig): boolean {
    return this.options.servers?.[info.name] === false;
  }

  private resolve(): Map<McpConfig, ProtectedResource> {
    const { servers: overrides = {}, ...common } = this.options;
    const configs = this.servers.all.map(({ config }) => config);
    const problems = Object.keys(overrides)
      .filter((name) => !configs.some(({ info }) => info.name === name))
      .map((name) => `"${name}" in "servers" is no MCP server of this app. Use the name given to McpModule.`);
    const resources = new Map<McpConfig, ProtectedResource>();
    for (const config of configs.filter((server) => !this.isLeftOut(server))) {
      const { name } = config.info;
      const own = overrides[name] || undefined;
      const options = {
        ...common,
        // An audience names one server, and keys belong to one issuer.
        ...(own && { audience: undefined }),
        ...(own?.issuer && own.issuer !== common.issuer && { jwksUri: undefined }),
        ...own,
        // An unset variable must not open a server to tokens that the others refuse.
        requiredScopes: own?.requiredScopes ?? common.requiredScopes,
      };
      const found = [...optionProblems(options)];
      problems.push(...found.map((problem) => (own ? `For the server "${name}", ${problem}` : problem)));
      if (found.length > 0) continue;
      const resource = new ProtectedResource(options);
      for (const [{ info }, other] of resources) {
        if (other.audience !== resource.audience && other.metadataUrl.href !== resource.metadataUrl.href)
          continue;
        problems.push(
          `a token for the server "${info.name}" would open "${name}" too. Give each its own resource and audience in "servers".`,
        );
      }
      resources.set(config, resource);
    }
    assertValidOptions('McpAuthModule', problems);
    return resources;
  }
}
