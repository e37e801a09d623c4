import { Injectable } from '@nestjs/common';
import { ApplicationConfig, ModulesContainer } from '@nestjs/core';
import type { Declaration } from '../discovery/declaration.js';
import type { Entrance } from '../execution/entry.interface.js';
import type { Handler } from '../execution/handler.js';
import { McpError } from '../protocol/mcp.error.js';
import { isRoute, type RouteAddress, routeAddress } from './route-address.js';
import { RouteArguments } from './route-arguments.js';
import { RouteEntrance } from './route.entrance.js';
import { RouteGate } from './route.gate.js';

/** For an app with no HTTP stack. It may still run such a tool's tasks, which have been through that stack. */
export const NO_HTTP: Entrance = {
  enter: () =>
    Promise.reject(McpError.refusal(403, 'This tool is a route, and can be called over HTTP only.')),
};

/** Prepares, at boot, the tools that are routes of a controller. */
@Injectable()
export class RouteTools {
  constructor(
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
    private readonly gate: RouteGate,
  ) {}

  addressOf(declaration: Declaration): RouteAddress | undefined {
    return isRoute(declaration)
      ? routeAddress(declaration, this.config, this.modules.applicationId)
      : undefined;
  }

  entranceOf(address: RouteAddress, { binder }: Handler): Entrance {
    const args = new RouteArguments(address, binder);
    return this.gate.type ? new RouteEntrance(args, this.gate) : NO_HTTP;
  }
}
