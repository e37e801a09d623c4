import type { ServerResponse } from 'node:http';
import type { CanActivate } from '@nestjs/common';
import type { Exchange } from '../execution/call/exchange.interface.js';
import { sizeOfJson } from '../protocol/json-size.js';
import type { HttpDriver, HttpRequest } from './http-driver.interface.js';

const SSE_HEADERS = {
  'Content-Type': 'text/event-stream',
  // `no-transform` also keeps compression middleware from buffering the events.
  'Cache-Control': 'no-cache, no-transform',
  'X-Accel-Buffering': 'no',
};

const STALLED_MS = 5000;
/** Node measures a text, copies it behind the headers and measures it again. Past this length, bytes are cheaper. */
const LONG_TEXT = 65_536;
/** What a parsed key or item may take, however short its text. */
const BYTES_PER_KEY = 64;

const toEvent = (message: string): string => `event: message\ndata: ${message}\n\n`;

/** One HTTP request and its response, which is JSON unless a message has to go ahead of it. */
export class HttpExchange implements Exchange {
  readonly transport = 'http';
  private stream?: ServerResponse;
  /** Fastify's `onSend` hooks can hold the raw response open for a while after `end`. */
  private ended = false;
  private cancelListeners?: (() => void)[];

  constructor(
    readonly request: HttpRequest,
    readonly response: unknown,
    private readonly driver: HttpDriver,
    private readonly bufferLimit: number,
    readonly guard: CanActivate,
  ) {}

  get streams(): boolean {
    return this.request.headers.accept?.includes('text/event-stream') ?? false;
  }

  /** The text is kept beside the parsed message. */
  get messageBytes(): number {
    const text = this.request.rawBody?.toString('latin1') ?? '';
    return 2 * text.length + BYTES_PER_KEY * sizeOfJson(text).keys;
  }

  setHeader(name: string, value: string): void {
    if (!this.driver.raw(this.response).headersSent) this.driver.setHeader(this.response, name, value);
  }

  send(message: string): boolean {
    return this.write(toEvent(message));
  }

  keepAlive(): void {
    this.write(':\n\n');
  }

  private write(chunk: string): boolean {
    const raw = this.driver.raw(this.response);
    if (this.ended || raw.writableEnded || raw.destroyed || raw.writableLength > this.bufferLimit)
      return false;
    this.stream ??= this.driver.takeOver(this.response).writeHead(200, SSE_HEADERS);
    this.stream.write(chunk);
    return true;
  }

  onCancel(listener: () => void): void {
    const raw = this.driver.raw(this.response);
    if (raw.destroyed) return void (raw.writableEnded || listener());
    // One listener for all, since a call with many rounds would pass Node's limit for an event.
    if (this.cancelListeners) return void this.cancelListeners.push(listener);
    const listeners = (this.cancelListeners = [listener]);
    raw.once('close', () => {
      if (!raw.writableEnded) for (const cancel of listeners) cancel();
    });
  }

  end(status: number, body?: string): void {
    this.ended = true;
    const { stream } = this;
    if (stream) {
      stream.end(body && toEvent(body));
      // A reader that has stopped would keep the buffer, and the socket, for ever.
      if (!stream.writableFinished) stream.setTimeout(STALLED_MS, () => stream.destroy());
    }
    // A guard may have sent its own response.
    else if (!this.driver.raw(this.response).headersSent)
      this.driver.reply(this.response, status, body && body.length > LONG_TEXT ? Buffer.from(body) : body);
  }
}
