import { Injectable } from '@nestjs/common';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { Module } from '@nestjs/core/injector/module.js';
import { McpConfig } from '../config/mcp.config.js';
import { neighbourProblems } from '../config/option-problems.js';
import { BootReport } from '../discovery/boot-report.js';
import { McpExplorer } from '../discovery/mcp.explorer.js';
import { isExtension } from './extensions/extensions.js';
import { McpServers } from './mcp-servers.js';

/** Which of the app's providers belong to one server. */
@Injectable()
export class ServerScope {
  constructor(
    private readonly config: McpConfig,
    private readonly servers: McpServers,
    private readonly explorer: McpExplorer,
    private readonly report: BootReport,
  ) {}

  /** An extension in a global module, such as Tasks, is every server's. */
  providers(): InstanceWrapper[] {
    const served = this.explorer.providers((module) => this.serves(this.config, module));
    const shared = this.explorer.providers(({ isGlobal }) => isGlobal).filter(isExtension);
    return [...new Set([...served, ...shared])];
  }

  check(): void {
    const { config, report, explorer } = this;
    const others = this.configs.filter((other) => other !== config).map(({ options }) => options);
    for (const problem of neighbourProblems(config.options, others)) report.add('McpModule', problem);
    for (const type of config.options.include ?? []) {
      if (explorer.providers(({ metatype }) => metatype === type).length === 0)
        report.add('McpModule', `${type?.name} in "include" is not a module of this app. Import it.`);
    }
    if (config === this.configs[0]) this.reportUnserved();
  }

  private get configs(): McpConfig[] {
    return this.servers.all.map(({ config }) => config);
  }

  /**
   * Imports are not followed, and a server with no `include` leaves out what the others name: either would put one
   * server's tools behind another's guards.
   */
  private serves({ options: { include } }: McpConfig, { metatype }: Module): boolean {
    return (
      include?.includes(metatype) ?? !this.configs.some(({ options }) => options.include?.includes(metatype))
    );
  }

  /** Leaving tools out is one use of `include`. An extension that is left out may be one that refuses calls. */
  private reportUnserved(): void {
    const { report, explorer } = this;
    const unserved = explorer.providers(
      (module) => !this.configs.some((config) => this.serves(config, module)),
    );
    for (const provider of unserved) {
      const { name, isGlobal } = provider.host as Module;
      const problem = `no server includes its module. Add ${name} to "include"`;
      if (!isExtension(provider)) {
        const [declaration] = explorer.explore([provider]);
        if (declaration) report.warn(declaration.type.name, `${problem} to serve it.`);
      } else if (!isGlobal) {
        report.add((provider.instance as object).constructor.name, `${problem}, or make that module global.`);
      }
    }
  }
}
