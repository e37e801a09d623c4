import type { IncomingMessage, ServerResponse } from 'node:http';
import { METHOD_METADATA } from '@nestjs/common/constants.js';
import getRawBody from 'raw-body';
import { bodyFailure } from './body-failure.js';
import {
  type HttpDriver,
  type HttpHandler,
  type HttpRequest,
  type HttpWatcher,
  JSON_TYPE,
} from './http-driver.interface.js';

type Request = IncomingMessage & HttpRequest & { path: string; _body?: boolean };

interface Layer {
  route?: { stack: { handle: object }[] };
}

export interface ExpressApp {
  router: { stack: Layer[] };
  use(middleware: (request: Request, response: ServerResponse, next: () => void) => void): void;
  all(path: string, handler: (request: Request, response: ServerResponse) => unknown): void;
}

const isControllerRoute = ({ route }: Layer): boolean =>
  route?.stack.some(({ handle }) => Reflect.hasMetadata(METHOD_METADATA, handle)) ?? false;

/**
 * Express swaps the prototype of each request and response. Before Node 24, V8 then builds new hidden classes
 * for every one of them, which is half the cost of a call. Deleting a property makes it use a hash table instead.
 */
function avoidHiddenClasses(object: object, key: string): void {
  const value: unknown = Reflect.get(object, key);
  Reflect.deleteProperty(object, key);
  Reflect.set(object, key, value);
}

export class ExpressDriver implements HttpDriver {
  private path?: string;
  private watch?: HttpWatcher;

  /** Must be created before the app adds its own parsers, whose limits and errors are for REST. */
  constructor(
    private readonly app: ExpressApp,
    private readonly handle: HttpHandler,
    private readonly bodyLimit: number,
  ) {
    app.use((request, response, next) => {
      if (!this.isEndpoint(request.path)) return next();
      avoidHiddenClasses(request, 'url');
      avoidHiddenClasses(response, 'req');
      if (this.watch) response.once('finish', () => this.watch?.(request, response));
      // The app's CORS middleware would answer a preflight without the Mcp-* headers.
      if (request.method === 'OPTIONS') void handle(request, response);
      else this.readBody(request, response, next);
    });
  }

  mount(path: string, watch?: HttpWatcher): void {
    this.watch = watch;
    this.path = path.toLowerCase();
    this.app.all(path, (request, response) => void this.handle(request, response));
    // After the app's middleware, but ahead of its controllers, where a wildcard route would shadow it.
    const { stack } = this.app.router;
    const firstController = stack.findIndex(isControllerRoute);
    if (firstController >= 0) stack.splice(firstController, 0, stack.pop() as Layer);
  }

  setHeader(response: ServerResponse, name: string, value: string): void {
    response.setHeader(name, value);
  }

  reply(response: ServerResponse, status: number, body?: string | Buffer): void {
    response.statusCode = status;
    if (body !== undefined) response.setHeader('Content-Type', JSON_TYPE);
    response.end(body);
  }

  raw(response: ServerResponse): ServerResponse {
    return response;
  }

  takeOver(response: ServerResponse): ServerResponse {
    return response;
  }

  /** As Express routes: in any case, and with or without a final slash. */
  private isEndpoint(path: string): boolean {
    return path === this.path || path.toLowerCase().replace(/(?<=.)\/$/, '') === this.path;
  }

  private readBody(request: Request, response: ServerResponse, next: () => void): void {
    // A parser that was there before Nest, as on some serverless hosts, has already drained the stream.
    if (!request.readable) {
      request.rawBody ??= Buffer.from(JSON.stringify(request.body) ?? '');
      return next();
    }
    const options = { limit: this.bodyLimit, length: request.headers['content-length'] };
    getRawBody(request, options, (error, bytes) => {
      if (error) {
        request.resume();
        return void this.handle(request, response, bodyFailure(error, this.bodyLimit));
      }
      request.rawBody = bytes;
      request.body = {};
      request._body = true;
      next();
    });
  }
}
