import type { ServerResponse } from 'node:http';
import type { HostRequest } from '../config/mcp-options.interface.js';
import type { McpError } from '../protocol/mcp.error.js';

export interface HttpRequest extends HostRequest {
  method: string;
  /** The body as it was sent. */
  rawBody?: Buffer;
}

/** What serves the endpoint. `failure` says why the body could not be read. */
export type HttpHandler = (request: HttpRequest, response: unknown, failure?: McpError) => Promise<void>;

/** Told of each response of the endpoint, even one that the app's middleware wrote. */
export type HttpWatcher = (request: HttpRequest, response: unknown) => void;

/** The few things that Express and Fastify do differently. */
export interface HttpDriver {
  mount(path: string, watch?: HttpWatcher): void;
  setHeader(response: unknown, name: string, value: string): void;
  /** Ends the response, with JSON if there is a body. */
  reply(response: unknown, status: number, body?: string | Buffer): void;
  raw(response: unknown): ServerResponse;
  /** Takes the response from the framework, with the headers set so far. */
  takeOver(response: unknown): ServerResponse;
}

export const JSON_TYPE = 'application/json; charset=utf-8';
