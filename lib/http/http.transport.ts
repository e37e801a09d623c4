import type { Server } from 'node:http';
import { Server as TlsServer } from 'node:tls';
import { Injectable, Logger, type OnModuleInit, RequestMethod } from '@nestjs/common';
import { ApplicationConfig, HttpAdapterHost } from '@nestjs/core';
import { isRouteExcluded } from '@nestjs/core/router/utils/exclude-route.util.js';
import { McpConfig } from '../config/mcp.config.js';
import { Catalog } from '../server/catalog.js';
import { type ExpressApp, ExpressDriver } from './express.driver.js';
import { type FastifyApp, FastifyDriver } from './fastify.driver.js';
import type { HttpDriver, HttpHandler, HttpRequest, HttpWatcher } from './http-driver.interface.js';
import { HttpExchange } from './http.exchange.js';
import { McpController } from './mcp.controller.js';
import { ParamHeadersGuard } from './param-headers.guard.js';
import { RefusalReporter } from './refusal.reporter.js';

const joinPath = (...parts: string[]): string => `/${parts.join('/').split('/').filter(Boolean).join('/')}`;

/** Mounts the controller on the app's HTTP adapter, if it has one. */
@Injectable()
export class HttpTransport implements OnModuleInit {
  private readonly logger = new Logger('McpModule');
  private driver?: HttpDriver;

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly appConfig: ApplicationConfig,
    private readonly config: McpConfig,
    private readonly catalog: Catalog,
    private readonly controller: McpController,
    private readonly paramGuard: ParamHeadersGuard,
    private readonly refusals: RefusalReporter,
  ) {
    // A testing module gets its adapter only after its providers are built.
    host.init$.subscribe(() => (this.driver = this.createDriver()));
  }

  /** The endpoint's path, with the app's global prefix. */
  get path(): string {
    const path = joinPath(this.config.options.path ?? 'mcp');
    const { exclude = [] } = this.appConfig.getGlobalPrefixOptions();
    return isRouteExcluded(exclude, path, RequestMethod.POST)
      ? path
      : joinPath(this.appConfig.getGlobalPrefix(), path);
  }

  onModuleInit(): void {
    if (!this.host.httpAdapter) return;
    if (!this.driver)
      throw new Error('McpModule cannot start: the HTTP adapter is unknown. Use Express or Fastify.');
    const { driver, refusals } = this;
    const watch: HttpWatcher = (request, response) =>
      refusals.report(this.exchangeOf(request, response), { status: driver.raw(response).statusCode });
    driver.mount(this.path, refusals.active ? watch : undefined);
    this.host.listen$.subscribe(() =>
      this.logger.log(`Serving MCP at ${this.origin()}${this.path}: ${this.catalog.summary}`),
    );
  }

  private createDriver(): HttpDriver | undefined {
    const adapter = this.host.httpAdapter as HttpAdapterHost['httpAdapter'] | null;
    const { bodyBytes } = this.config.limits;
    const handle: HttpHandler = (request, response, failure) =>
      this.controller.handle(this.exchangeOf(request, response), failure);
    if (adapter?.getType() === 'express')
      return new ExpressDriver(adapter.getInstance<ExpressApp>(), handle, bodyBytes);
    if (adapter?.getType() === 'fastify')
      return new FastifyDriver(adapter.getInstance<FastifyApp>(), handle, bodyBytes);
    return undefined;
  }

  private exchangeOf(request: HttpRequest, response: unknown): HttpExchange {
    const { streamBufferBytes } = this.config.limits;
    return new HttpExchange(request, response, this.driver as HttpDriver, streamBufferBytes, this.paramGuard);
  }

  private origin(): string {
    const server = this.host.httpAdapter.getHttpServer() as Server;
    const address = server.address();
    if (!address || typeof address === 'string') return '';
    const host = address.family === 'IPv6' ? `[${address.address}]` : address.address;
    const name = ['[::]', '0.0.0.0'].includes(host) ? 'localhost' : host;
    return `${server instanceof TlsServer ? 'https' : 'http'}://${name}:${address.port}`;
  }
}
