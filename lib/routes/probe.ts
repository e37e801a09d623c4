import { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import type { HostRequest } from '../config/mcp-options.interface.js';

const PROBE = Symbol.for('nest-mcp-kit:probe');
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
/** These describe the MCP message, not the caller. A method override would change the route. */
const DROPPED_HEADER =
  /^(content-|transfer-encoding|accept(-encoding)?$|expect$|if-|range$|x-(http-)?method)/;

export interface ProbeTarget {
  verb: string;
  /** The route that it is meant for. */
  path: string;
  url: string;
  body?: unknown;
}

export type ProbeOutcome =
  | { request: HostRequest; resume<T>(work: () => T): T }
  /** Middleware answered, or the router chose another route. */
  | { status: number; response?: ServerResponse; text?: string };

/** A request that goes through the app's own middleware and router, and stops in front of the controller. */
export class Probe {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly outcome: Promise<ProbeOutcome>;
  settle!: (outcome: ProbeOutcome) => void;

  constructor(
    readonly target: ProbeTarget,
    caller: HostRequest & { socket?: Socket },
  ) {
    this.outcome = new Promise((resolve) => (this.settle = resolve));
    const sent: Buffer[] = [];
    const socket = new PassThrough().on('data', (chunk: Buffer) => sent.push(chunk)) as unknown as Socket;
    for (const fact of SOCKET_FACTS) {
      const value: unknown = caller.socket && Reflect.get(caller.socket, fact);
      Reflect.set(socket, fact, typeof value === 'function' ? value.bind(caller.socket) : value);
    }
    this.request = this.createRequest(socket, caller);
    const response = (this.response = new ServerResponse(this.request));
    response.useChunkedEncodingByDefault = false;
    response.assignSocket(socket);
    response.once('finish', () => {
      const text = Buffer.concat(sent).toString();
      this.settle({ status: response.statusCode, response, text: text.slice(text.indexOf('\r\n\r\n') + 4) });
      socket.destroy();
    });
  }

  static of(request: object): Probe | undefined {
    return Reflect.get(request, PROBE) as Probe | undefined;
  }

  private createRequest(socket: Socket, { headers, user }: HostRequest): IncomingMessage {
    const { verb, url, body } = this.target;
    const bytes = body === undefined ? undefined : Buffer.from(JSON.stringify(body));
    const request = new IncomingMessage(socket);
    request.headers = {
      ...Object.fromEntries(Object.entries(headers).filter(([name]) => !DROPPED_HEADER.test(name))),
      accept: 'application/json',
      ...(bytes && { 'content-type': 'application/json', 'content-length': String(bytes.length) }),
    };
    const version = { httpVersion: '1.1', httpVersionMajor: 1, httpVersionMinor: 1 };
    Object.assign(request, { method: verb, url, user, ...version, [PROBE]: this });
    if (bytes) request.push(bytes);
    request.push(null);
    request.complete = true;
    return request;
  }
}
