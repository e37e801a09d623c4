import { Injectable } from '@nestjs/common';
import type { McpConfig } from '../../config/mcp.config.js';
import { markMethod } from '../../discovery/declaration.js';
import type { Call } from '../../execution/call/call.js';
import type { Entry } from '../../execution/entry.interface.js';
import type { Exchange } from '../../execution/call/exchange.interface.js';
import type { JsonObject, Result } from '../../protocol/protocol.types.js';
import type { SchemaSource } from '../../schema/schema.types.js';
import type { Subscription } from '../../subscriptions/subscription.js';

export interface McpExtensionOptions {
  /** Advertised as `capabilities.extensions[id]`. False for an extension that clients need not know of. */
  settings?: JsonObject | false;
  /** Offers it to 2025-era clients too. Picks the little of a client's settings that its session has to carry. */
  legacy?: (declared: JsonObject) => JsonObject;
  /** It only watches: its hooks wrap those of all other extensions, and at shutdown it drains after them. */
  observer?: boolean;
}

export interface ExtensionMark extends McpExtensionOptions {
  id: string;
}

export type Around = (call: Call, next: () => Promise<Result>) => Promise<Result>;

/** What an extension may implement to take part in requests. */
export interface McpExtensionHooks {
  /** Sees each entry before it is served. It may add to the definition, or throw `problem. Fix.` */
  onEntry?(entry: Entry, server: McpConfig): void;
  /**
   * Wraps every HTTP request from an allowed origin, whatever its body. `next` gives the status, when headers can
   * still be set. An error that it throws replaces the response. Only observers wrap an extension that has this.
   */
  aroundHttp?(exchange: Exchange, server: McpConfig, next: () => Promise<number>): Promise<void>;
  /** Wraps every request, guards included. */
  aroundRequest?: Around;
  /** Runs before the app's guards on every use of `call.entry`, and throws an `McpError` to refuse it. */
  authorize?(call: Call): void | Promise<void>;
  /** Whether the caller sees an entry in lists. An extension that has this makes all lists private. */
  isListed?(call: Call, entry: Entry): boolean;
  /** Wraps a tool call that the guards have let through. It may answer in place of the tool. */
  aroundToolCall?: Around;
  /** Takes its own keys of a subscription's filter, and returns those that it will honour. */
  onListen?(
    call: Call,
    filter: JsonObject,
    subscription: Subscription,
  ): JsonObject | undefined | Promise<JsonObject | undefined>;
  /** Finishes its work at shutdown, while the app's providers are still usable. */
  onDrain?(): Promise<void>;
}

export const EXTENSION = 'nest-mcp-kit:extension';

/** Marks a provider as a protocol extension, with an id such as `com.example/thing`. */
export function McpExtension(id: string, options: McpExtensionOptions = {}): ClassDecorator {
  return (target) => {
    Reflect.defineMetadata(EXTENSION, { ...options, id } satisfies ExtensionMark, target);
    if (!Reflect.hasOwnMetadata('__injectable__', target)) Injectable()(target);
  };
}

export interface McpMethodOptions {
  /** Default: the method's DTO and `@Arg` parameters. */
  input?: SchemaSource;
  /** The parameter that clients mirror in the `Mcp-Name` header. */
  nameParam?: string;
  /** Lets a newer client add params. By default they are refused, as a tool's are. */
  ignoreUnknownParams?: boolean;
}

export interface MethodMark extends McpMethodOptions {
  method: string;
}

/** Serves a JSON-RPC method from an extension. Its `params` are validated as a tool's arguments are. */
export function McpMethod(method: string, options: McpMethodOptions = {}): MethodDecorator {
  return markMethod('McpMethod', { ...options, method } satisfies MethodMark);
}
