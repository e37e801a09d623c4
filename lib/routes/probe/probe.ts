import { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { Duplex } from 'node:stream';
import type { HostRequest } from '../../config/mcp-options.interface.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import type { Reply } from './reply.js';

const PROBE = Symbol('probe');
const SOCKET_FACTS = [
  'remoteAddress',
  'remotePort',
  'remoteFamily',
  'localAddress',
  'localPort',
  'encrypted',
  'authorized',
  'getPeerCertificate',
];
/** What the endpoint has learnt of the caller. */
export const CALLER_FACTS = ['user', 'auth', 'tenant', 'tenantId'];
/** These describe the MCP message, not the caller. A method override would change the route. */
const DROPPED_HEADER =
  /^(:|content-|transfer-encoding|accept(-encoding)?$|expect$|if-|range$|x-(http-)?method)/;
const MAX_ANSWER_BYTES = 65_536;

export interface ProbeTarget {
  verb: string;
  /** The route that it is meant for. */
  path: string;
  url: string;
  headers: Record<string, string | undefined>;
  body?: JsonObject;
}

export interface Arrival {
  kind: 'arrived';
  request: HostRequest;
  /** As the controller would get it. */
  response: unknown;
  /** Runs with the async-local stores that middleware entered. */
  resume: <T>(work: () => T) => T;
  reply?: Reply;
}

export type ProbeOutcome =
  | Arrival
  /** By middleware. */
  | { kind: 'answered'; body: Buffer }
  /** The router chose another route. */
  | { kind: 'astray' }
  /** Closed with no answer. */
  | { kind: 'dropped' };

/** Express's `res.locals`. */
export const localsOf = (response: unknown): object | undefined => (response as { locals?: object }).locals;

/** A socket that leads nowhere, with the caller's address and certificate. */
function socketLike(original: Socket | undefined, onWrite: (chunk: Buffer) => void): Socket {
  const socket = new Duplex({
    read() {},
    write(chunk: Buffer, _encoding, done) {
      onWrite(chunk);
      done();
    },
  }).on('error', () => {});
  for (const fact of SOCKET_FACTS) {
    const value: unknown = original && Reflect.get(original, fact);
    Reflect.set(socket, fact, typeof value === 'function' ? value.bind(original) : value);
  }
  for (const setting of ['setTimeout', 'setNoDelay', 'setKeepAlive'])
    Reflect.set(socket, setting, () => socket);
  return socket as Socket;
}

/** A request that goes through the app's own middleware and router, and stops in front of the controller. */
export class Probe {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly outcome: Promise<ProbeOutcome>;
  settle!: (outcome: ProbeOutcome) => void;
  private readonly socket: Socket;
  private room = MAX_ANSWER_BYTES;

  constructor(
    readonly target: ProbeTarget,
    caller: HostRequest & { socket?: Socket },
    locals?: object,
  ) {
    this.outcome = new Promise((resolve) => (this.settle = resolve));
    const chunks: Buffer[] = [];
    this.socket = socketLike(caller.socket, (chunk) => {
      if (this.room > 0) chunks.push(chunk);
      this.room -= chunk.length;
    }).once('close', () => {
      this.settle({ kind: 'dropped' });
      this.request.resume();
    });
    this.request = this.createRequest(caller);
    const response = (this.response = new ServerResponse(this.request));
    Reflect.set(response, 'locals', locals);
    response.useChunkedEncodingByDefault = false;
    // Until a header has been set, Node keeps no record of those given to `writeHead`.
    response.setHeader('Connection', 'close');
    response.assignSocket(this.socket);
    response.once('finish', () => {
      const sent = Buffer.concat(chunks);
      this.settle({ kind: 'answered', body: sent.subarray(sent.indexOf('\r\n\r\n') + 4) });
      // Destroyed inside its own write, the socket would build an error.
      process.nextTick(() => this.drop());
    });
  }

  static of(request: object): Probe | undefined {
    return Reflect.get(request, PROBE) as Probe | undefined;
  }

  /** What comes out at the far end of the middleware, after the probe has arrived. */
  pass(value: unknown, reply: Reply): Promise<ProbeOutcome> {
    this.room = Infinity;
    return new Promise((resolve) => {
      this.settle = resolve;
      reply.send(value);
    });
  }

  /** For middleware that waits for the end of a request, to log it, or to commit or release something. */
  end(status: number): void {
    if (this.response.writableEnded) return;
    this.response.statusCode = status;
    this.response.end();
  }

  /** As when a client hangs up. */
  drop(): void {
    this.settle({ kind: 'dropped' });
    this.socket.destroy();
  }

  private createRequest(caller: HostRequest): IncomingMessage {
    const { verb, url, body } = this.target;
    const bytes = body && Buffer.from(JSON.stringify(body));
    const request = new IncomingMessage(this.socket);
    request.method = verb;
    request.url = url;
    request.httpVersion = '1.1';
    request.httpVersionMajor = request.httpVersionMinor = 1;
    request.complete = true;
    const headers = (request.headers = this.headersFor(caller, bytes));
    for (const name in headers) request.rawHeaders.push(name, String(headers[name]));
    Reflect.set(request, PROBE, this);
    for (const fact of CALLER_FACTS) {
      const value: unknown = Reflect.get(caller, fact);
      if (value !== undefined) Reflect.set(request, fact, value);
    }
    if (bytes) request.push(bytes);
    request.push(null);
    return request;
  }

  private headersFor({ headers: sent }: HostRequest, body?: Buffer): HostRequest['headers'] {
    const headers: HostRequest['headers'] = { accept: 'application/json', 'accept-encoding': 'identity' };
    if (sent[':authority']) headers.host = sent[':authority'];
    for (const name in sent)
      if (sent[name] !== undefined && !DROPPED_HEADER.test(name)) headers[name] = sent[name];
    for (const [name, value] of Object.entries(this.target.headers)) {
      if (value === undefined) delete headers[name];
      else headers[name] = value;
    }
    if (body) {
      headers['content-type'] = 'application/json';
      headers['content-length'] = String(body.length);
    }
    return headers;
  }
}
