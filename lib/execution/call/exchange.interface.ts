import type { CanActivate } from '@nestjs/common';
import type { HostRequest } from '../../config/mcp-options.interface.js';

/** What a transport lends to one request. */
export interface Exchange {
  readonly transport: 'http' | 'stdio' | 'background';
  /** The caller, where it is known already and not read from the request. */
  readonly principal?: string;
  /** What guards, interceptors and request-scoped providers see. */
  readonly request: HostRequest;
  readonly response: unknown;
  /** False if the client takes nothing but the response. */
  readonly streams: boolean;
  /** Roughly the memory that the request's message takes, where many clients compete for it. */
  readonly messageBytes?: number;
  /** The transport's own check of a call against its entry. It runs after the app's guards. */
  readonly guard?: CanActivate;
  /** Sends a message ahead of the response. False if the client is gone or too far behind. */
  send(message: string): boolean;
  /** Calls back once the client has cancelled, at once if it already has. */
  onCancel(listener: () => void): void;
  setHeader?(name: string, value: string): void;
  /** Shows an idle stream to be alive, and opens it if need be. */
  keepAlive?(): void;
  /** Takes progress in place of the client. */
  onProgress?(progress: number, total?: number, message?: string): void;
}
