import { markMethod } from '../discovery/declaration.js';
import type { Annotations, Described } from '../protocol/content.types.js';
import type { CacheHints } from '../protocol/protocol.types.js';
import type { SchemaSource } from '../schema/schema.types.js';

export interface ResourceOptions extends Described {
  /** Describes the template's variables. Default: the method's DTO and `@Arg` parameters. */
  input?: SchemaSource;
  /** Default: plain text for a string, JSON for data. */
  mimeType?: string;
  size?: number;
  annotations?: Annotations;
  /** Overrides the module's `cache`. */
  cache?: Partial<CacheHints>;
}

export interface ResourceMark extends ResourceOptions {
  uri: string;
}

/** Serves a method at a URI or an RFC 6570 template, whose variables are its arguments. */
export function Resource(uri: string, options: ResourceOptions = {}): MethodDecorator {
  return markMethod('Resource', { ...options, uri } satisfies ResourceMark);
}
