import { AsyncResource } from 'node:async_hooks';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { METHOD_METADATA } from '@nestjs/common/constants.js';
import { HttpAdapterHost, ModulesContainer } from '@nestjs/core';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import { isDecorated } from '../../discovery/mcp.explorer.js';
import type { Call } from '../../execution/call/call.js';
import { isChosenByArgument } from '../path-template.js';
import { CALLER_FACTS, Probe, type ProbeOutcome } from './probe.js';
import { expressReply, fastifyReply, type Reply } from './reply.js';
import type { RouteAddress } from '../route-address.js';

type ExpressHandler = (
  request: HostRequest & { baseUrl: string },
  response: unknown,
  next: unknown,
) => unknown;

interface ExpressLayer {
  handle: ExpressHandler & { stack?: ExpressLayer[] };
  method?: string;
  route?: { path: unknown; stack: ExpressLayer[] };
}

interface ExpressRouting {
  (request: IncomingMessage, response: ServerResponse): void;
  router: { stack: ExpressLayer[] };
}

interface FastifyRoute {
  method: string | string[];
  url: string;
  handler: (request: HostRequest & { raw: IncomingMessage }, reply: unknown) => unknown;
}

interface FastifyRouting {
  routing(request: IncomingMessage, response: ServerResponse): void;
  addHook(name: 'onRoute', hook: (route: FastifyRoute) => void): void;
}

function arrive(probe: Probe, request: HostRequest, response: unknown, path: unknown, reply?: Reply): void {
  // Middleware that has refused, and then passed the request on all the same.
  if (probe.response.headersSent) return;
  if (path !== probe.target.path || request.method !== probe.target.verb)
    return probe.settle({ kind: 'astray' });
  // Middleware may have entered an async-local store for the handler.
  const scope = new AsyncResource('McpRoute');
  probe.settle({ kind: 'arrived', request, response, reply, resume: (work) => scope.runInAsyncScope(work) });
}

/** Sends probes into the app's HTTP stack, and catches them before any controller. Apps with no such tools get no gate. */
@Injectable()
export class RouteGate implements OnApplicationBootstrap {
  /** As `GET /orders/:id`. */
  private readonly gatedRoutes = new Set<string>();
  private readonly gatedLayers = new WeakSet<ExpressLayer>();

  constructor(
    private readonly host: HttpAdapterHost,
    modules: ModulesContainer,
  ) {
    // Fastify shows its routes only as they are added, which is before any tool is known.
    const expected = [...modules.values()].some(({ controllers }) =>
      [...controllers.values()].some(({ metatype }) => isDecorated(metatype)),
    );
    host.init$.subscribe(
      () => expected && this.type === 'fastify' && this.gateFastify(host.httpAdapter.getInstance()),
    );
  }

  /** Undefined in an app with no HTTP adapter. */
  get type(): string | undefined {
    return (this.host.httpAdapter as HttpAdapterHost['httpAdapter'] | null)?.getType();
  }

  /** False if a probe for this route would not be caught, and so would run the controller. */
  cover({ verb, path }: RouteAddress): boolean {
    const route = `${verb} ${path}`;
    if (!this.gatedRoutes.has(route)) this.gateExpress();
    return this.gatedRoutes.has(route);
  }

  /** Other modules may have added routes since. */
  onApplicationBootstrap(): void {
    if (this.gatedRoutes.size > 0) this.gateExpress();
  }

  async send(probe: Probe, { server, exchange }: Call): Promise<ProbeOutcome> {
    const { request, response } = probe;
    const app = this.host.httpAdapter.getInstance<ExpressRouting | FastifyRouting>();
    let waiting: Probe | undefined = probe;
    const drop = (): void => waiting?.drop();
    const timer = setTimeout(drop, server.limits.middlewareMs).unref();
    // Cheaper than the call's signal, which is made on first use.
    exchange.onCancel(drop);
    try {
      if (request.socket.destroyed) return { kind: 'dropped' };
      if ('routing' in app) app.routing(request, response);
      else app(request, response);
      return await probe.outcome;
    } finally {
      clearTimeout(timer);
      waiting = undefined;
    }
  }

  private gateExpress(): void {
    if (this.type === 'express')
      this.gateRouter(this.host.httpAdapter.getInstance<ExpressRouting>().router.stack);
  }

  private gateRouter(stack: ExpressLayer[]): void {
    for (const { route, handle } of stack) {
      if (route) for (const layer of route.stack) this.gateLayer(layer, route.path);
      else if (Array.isArray(handle.stack)) this.gateRouter(handle.stack);
    }
  }

  private gateLayer(layer: ExpressLayer, path: unknown): void {
    const { handle } = layer;
    // Express knows an error handler by its four parameters.
    if (this.gatedLayers.has(layer) || handle.length > 3) return;
    this.gatedLayers.add(layer);
    // Nest mounts middleware as routes too; only a controller's handler has metadata.
    const isController = Reflect.hasMetadata(METHOD_METADATA, handle);
    if (isController) this.gatedRoutes.add(`${layer.method?.toUpperCase()} ${String(path)}`);
    const gated: ExpressHandler = (request, response, next) => {
      const probe = Probe.of(request);
      if (probe && isController) return arrive(probe, request, response, path, expressReply(probe.response));
      // A route that was added by hand looks like middleware, but a sibling of ours can be told by its path.
      if (
        probe &&
        [path]
          .flat()
          .every(
            (one) => typeof one === 'string' && isChosenByArgument(probe.target.path, request.baseUrl + one),
          )
      )
        return probe.settle({ kind: 'astray' });
      return handle(request, response, next);
    };
    Object.defineProperty(gated, 'name', { value: handle.name });
    layer.handle = Object.setPrototypeOf(gated, handle) as ExpressHandler;
  }

  private gateFastify(app: FastifyRouting): void {
    app.addHook('onRoute', (route) => {
      const { handler, url, method } = route;
      this.gatedRoutes.add(`${String(method)} ${url}`);
      route.handler = function (request, reply) {
        const probe = Probe.of(request.raw);
        if (!probe) return handler.call(this, request, reply);
        for (const fact of CALLER_FACTS) {
          const value: unknown = Reflect.get(request, fact) ?? Reflect.get(request.raw, fact);
          if (value !== undefined) Reflect.set(request, fact, value);
        }
        return arrive(probe, request, reply, url, fastifyReply(request, reply));
      };
    });
  }
}
