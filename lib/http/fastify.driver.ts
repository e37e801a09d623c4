import type { ServerResponse } from 'node:http';
import { toRefusal } from '../execution/failures.js';
import { McpError } from '../protocol/mcp.error.js';
import { bodyFailure } from './body-failure.js';
import {
  type HttpDriver,
  type HttpHandler,
  type HttpRequest,
  type HttpWatcher,
  JSON_TYPE,
} from './http-driver.interface.js';

interface Reply {
  raw: ServerResponse;
  code(status: number): Reply;
  header(name: string, value: string): Reply;
  getHeaders(): Record<string, number | string | string[] | undefined>;
  send(body?: string | Buffer): void;
  hijack(): void;
}

type FastifyError = Error & { code?: string; statusCode?: number };

export interface FastifyApp {
  register(plugin: (scope: FastifyApp, options: unknown, done: () => void) => void): void;
  removeAllContentTypeParsers(): void;
  addContentTypeParser(
    type: string,
    options: { parseAs: 'buffer' },
    parser: (request: HttpRequest, body: Buffer, done: (error: null, body: unknown) => void) => void,
  ): void;
  addHook(name: 'onResponse', hook: (request: HttpRequest, reply: Reply, done: () => void) => void): void;
  setErrorHandler(handler: (error: FastifyError, request: HttpRequest, reply: Reply) => void): void;
  all(path: string, options: object, handler: (request: HttpRequest, reply: Reply) => void): void;
}

export class FastifyDriver implements HttpDriver {
  constructor(
    private readonly app: FastifyApp,
    private readonly handle: HttpHandler,
    private readonly bodyLimit: number,
  ) {}

  /** A plugin has its own parsers and error handler, so the app's stay as they are. */
  mount(path: string, watch?: HttpWatcher): void {
    this.app.register((scope, _options, done) => {
      scope.removeAllContentTypeParsers();
      for (const type of ['application/json', '*']) {
        scope.addContentTypeParser(type, { parseAs: 'buffer' }, (request, bytes, parsed) => {
          request.rawBody = bytes;
          parsed(null, {});
        });
      }
      scope.setErrorHandler(
        (error, request, reply) => void this.handle(request, reply, this.failureOf(error)),
      );
      if (watch)
        scope.addHook('onResponse', (request, reply, next) => {
          watch(request, reply);
          next();
        });
      // `cors: false` keeps @fastify/cors from answering a preflight without the Mcp-* headers.
      const options = { bodyLimit: this.bodyLimit, config: { cors: false } };
      scope.all(path, options, (request, reply) => void this.handle(request, reply));
      done();
    });
  }

  setHeader(reply: Reply, name: string, value: string): void {
    reply.header(name, value);
  }

  reply(reply: Reply, status: number, body?: string | Buffer): void {
    if (body !== undefined) reply.header('content-type', JSON_TYPE);
    reply.code(status).send(body);
  }

  raw(reply: Reply): ServerResponse {
    return reply.raw;
  }

  takeOver(reply: Reply): ServerResponse {
    reply.hijack();
    for (const [name, value] of Object.entries(reply.getHeaders())) {
      if (value !== undefined) reply.raw.setHeader(name, value);
    }
    return reply.raw;
  }

  /** Errors come from the body reader, or from the app's hooks and plugins. */
  private failureOf(error: FastifyError): McpError {
    if (error.code?.startsWith('FST_ERR_CTP')) return bodyFailure(error, this.bodyLimit);
    const { statusCode = 500 } = error;
    return statusCode < 500 ? McpError.refusal(statusCode, error.message) : toRefusal(error);
  }
}
