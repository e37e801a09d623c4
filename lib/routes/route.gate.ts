import { AsyncResource } from 'node:async_hooks';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { METHOD_METADATA } from '@nestjs/common/constants.js';
import { HttpAdapterHost, ModulesContainer } from '@nestjs/core';
import type { HostRequest } from '../config/mcp-options.interface.js';
import { isDecorated } from '../discovery/mcp.explorer.js';
import { Probe, type ProbeOutcome } from './probe.js';

type ExpressHandler = (request: HostRequest, response: unknown, next: unknown) => unknown;

interface ExpressRouting {
  (request: IncomingMessage, response: ServerResponse): void;
  router: { stack: { route?: { path: string; stack: { handle: ExpressHandler }[] } }[] };
}

type FastifyRequest = HostRequest & { raw: IncomingMessage & HostRequest; routeOptions: { url?: string } };

interface FastifyRouting {
  routing(request: IncomingMessage, response: ServerResponse): void;
  addHook(
    name: 'onRoute',
    hook: (route: { handler: (request: FastifyRequest, reply: unknown) => unknown }) => void,
  ): void;
}

function arrive(probe: Probe, request: HostRequest, path: string | undefined): void {
  if (path !== probe.target.path || request.method !== probe.target.verb)
    return probe.settle({ status: 404 });
  // Middleware may have entered an async-local store for the handler.
  const scope = new AsyncResource('McpRoute');
  probe.settle({ request, resume: (work) => scope.runInAsyncScope(work) });
}

/** Sends probes into the app's HTTP stack, and catches them before any controller. Apps with no such tools get no gate. */
@Injectable()
export class RouteGate implements OnModuleInit {
  private readonly needed: boolean;

  constructor(
    private readonly host: HttpAdapterHost,
    modules: ModulesContainer,
  ) {
    this.needed = [...modules.values()].some(({ controllers }) =>
      [...controllers.values()].some(({ metatype }) => isDecorated(metatype)),
    );
    host.init$.subscribe(
      () => this.needed && this.type === 'fastify' && this.gateFastify(host.httpAdapter.getInstance()),
    );
  }

  /** Undefined in an app with no HTTP adapter. */
  get type(): string | undefined {
    return (this.host.httpAdapter as HttpAdapterHost['httpAdapter'] | null)?.getType();
  }

  onModuleInit(): void {
    if (this.needed && this.type === 'express') this.gateExpress(this.host.httpAdapter.getInstance());
  }

  send({ request, response, outcome }: Probe): Promise<ProbeOutcome> {
    const app = this.host.httpAdapter.getInstance<ExpressRouting | FastifyRouting>();
    if ('routing' in app) app.routing(request, response);
    else app(request, response);
    return outcome;
  }

  private gateExpress({ router }: ExpressRouting): void {
    for (const { route } of router.stack) {
      // Nest mounts middleware as routes too; only a controller's handler has metadata.
      for (const layer of route?.stack.filter(({ handle }) => Reflect.hasMetadata(METHOD_METADATA, handle)) ??
        []) {
        const { handle } = layer;
        const gated: ExpressHandler = (request, response, next) => {
          const probe = Probe.of(request);
          return probe ? arrive(probe, request, route?.path) : handle(request, response, next);
        };
        layer.handle = Object.setPrototypeOf(gated, handle) as ExpressHandler;
      }
    }
  }

  private gateFastify(app: FastifyRouting): void {
    app.addHook('onRoute', (route) => {
      const { handler } = route;
      route.handler = function (request, reply) {
        const probe = Probe.of(request.raw);
        if (!probe) return handler.call(this, request, reply);
        request.user ??= request.raw.user;
        return arrive(probe, request, request.routeOptions.url);
      };
    });
  }
}
