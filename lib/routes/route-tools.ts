import { Injectable } from '@nestjs/common';
import { ApplicationConfig, ModulesContainer } from '@nestjs/core';
import type { Declaration } from '../discovery/declaration.js';
import { CallScope } from '../execution/call/call-scope.js';
import type { Entrance } from '../execution/entry.interface.js';
import type { Handler } from '../execution/handler.js';
import { isRoute, refuse, type RouteAddress, routeAddress } from './route-address.js';
import { RouteArguments } from './route-arguments.js';
import { RouteResponse } from './response/route-response.js';
import { RouteEntrance } from './route.entrance.js';
import { RouteGate } from './probe/route.gate.js';

/** Prepares, at boot, the tools that are routes of a controller. */
@Injectable()
export class RouteTools {
  constructor(
    private readonly config: ApplicationConfig,
    private readonly modules: ModulesContainer,
    private readonly gate: RouteGate,
    private readonly scope: CallScope,
  ) {}

  addressOf(declaration: Declaration): RouteAddress | undefined {
    return isRoute(declaration)
      ? routeAddress(declaration, this.config, this.modules.applicationId)
      : undefined;
  }

  /** An app with no HTTP adapter may still run such a tool's tasks, which have been through the middleware. */
  entranceOf(address: RouteAddress, { binder }: Handler): Entrance {
    if (this.gate.type && !this.gate.cover(address))
      refuse(
        `is not among the app's routes as ${address.verb} ${address.path}, so its middleware is unknown`,
      );
    return new RouteEntrance(
      new RouteArguments(address, binder),
      new RouteResponse(address),
      this.gate,
      this.scope,
    );
  }
}
