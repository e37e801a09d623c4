import type { CanActivate } from '@nestjs/common';
import type { HostRequest } from '../config/mcp-options.interface.js';

/** What a transport lends to one request. */
export interface Exchange {
  /** What guards, interceptors and request-scoped providers see. */
  readonly request: HostRequest;
  readonly response: unknown;
  /** False if the client takes nothing but the response. */
  readonly streams: boolean;
  /** The transport's own check of a call against its entry. It runs after the app's guards. */
  readonly guard?: CanActivate;
  /** Sends a message ahead of the response. False if the client is gone or too far behind. */
  send(message: string): boolean;
  /** Calls back once the client has cancelled, at once if it already has. */
  onCancel(listener: () => void): void;
}
