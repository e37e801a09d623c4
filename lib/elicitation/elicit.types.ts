import type { ContentBlock, Role } from '../protocol/content.types.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { SchemaSource } from '../schema/schema.types.js';

export interface FormQuestion<T> {
  message: string;
  schema: SchemaSource<T>;
  /** Takes an answer that came with the first request, before anyone was asked. Never use it for consent. */
  acceptUnsolicited?: boolean;
}

export interface UrlQuestion {
  message: string;
  url: string;
  /** Accepting only means that the user opened the page. They are asked again until this is true. */
  completed?(this: void): boolean | Promise<boolean>;
}

export type ElicitAnswer<T> =
  { action: 'accept'; content: T } | { action: 'decline' | 'cancel'; content?: undefined };

export interface SamplingRequest extends JsonObject {
  messages: { role: Role; content: ContentBlock | JsonObject | JsonObject[] }[];
  maxTokens: number;
  systemPrompt?: string;
}

export interface SamplingResult {
  role: Role;
  content: ContentBlock | ContentBlock[];
  model: string;
  stopReason?: string;
}

export interface Root {
  uri: string;
  name?: string;
}

export interface OnceOptions {
  /** After a crash in the middle of the step, run it again with the same key, in place of reporting an unknown outcome. */
  idempotent?: boolean;
}

export type Effect<T> = (step: { idempotencyKey: string }) => T | Promise<T>;
