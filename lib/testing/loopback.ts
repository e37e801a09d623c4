import { randomUUID } from 'node:crypto';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { TEST_USER } from '../config/principal.js';

export interface Post {
  path: string;
  headers: Record<string, string>;
  body: string;
  user?: unknown;
}

const HOST = '127.0.0.1';
const PASS_HEADER = 'x-mcp-test-pass';
/** Fastify wraps Node's request in its own, and takes no more hooks once it is ready. */
const FASTIFY_HANDLER = 'tracing:fastify.request.handler:start';

/**
 * Sends one request to the app over a port of its own, which serves nobody else and closes with it.
 * The user never travels on the wire, so nothing that reaches the app's own port can name one.
 */
export async function postOverLoopback<T>(
  app: Server,
  { path, headers, body, user }: Post,
  read: (response: IncomingMessage) => Promise<T>,
): Promise<T> {
  const pass = randomUUID();
  let admitted: IncomingMessage | undefined;
  const door = createServer((incoming, response) => {
    if (incoming.headers[PASS_HEADER] !== pass) return void response.writeHead(403).end();
    delete incoming.headers[PASS_HEADER];
    if (user !== undefined) admitted = Object.assign(incoming, { user, [TEST_USER]: user });
    app.emit('request', incoming, response);
  });
  const nameFastifyUser = (event: unknown): void => {
    const { request } = event as { request: { raw: IncomingMessage; user?: unknown } };
    if (request.raw === admitted) request.user ??= user;
  };
  await once(door.listen(0, HOST), 'listening');
  subscribe(FASTIFY_HANDLER, nameFastifyUser);
  try {
    const { port } = door.address() as AddressInfo;
    const target = { host: HOST, port, path, method: 'POST', agent: false };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // The port changes with each request, and a caller's host must not.
      request({ ...target, headers: { host: HOST, ...headers, [PASS_HEADER]: pass } }, resolve)
        .on('error', reject)
        .end(body);
    });
    return await read(response.setEncoding('utf8'));
  } finally {
    unsubscribe(FASTIFY_HANDLER, nameFastifyUser);
    door.close().closeAllConnections();
  }
}
