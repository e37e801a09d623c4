import type { Icon, JsonObject } from './protocol.types.js';

export type Role = 'user' | 'assistant';

export interface Annotations {
  audience?: Role[];
  priority?: number;
  lastModified?: string;
}

export interface ContentExtras {
  annotations?: Annotations;
  _meta?: JsonObject;
}

/** What every catalogue entry may say about itself. */
export interface Described {
  name?: string;
  title?: string;
  description?: string;
  icons?: Icon[];
  _meta?: JsonObject;
}

export interface ResourceLink extends Described, ContentExtras {
  uri: string;
  name: string;
  mimeType?: string;
  size?: number;
}

export type ResourceContents = { uri: string; mimeType?: string; _meta?: JsonObject } & (
  { text: string } | { blob: string }
);

export type ContentBlock = ContentExtras &
  (
    | { type: 'text'; text: string }
    | { type: 'image' | 'audio'; data: string; mimeType: string }
    | ({ type: 'resource_link' } & ResourceLink)
    | { type: 'resource'; resource: ResourceContents }
  );

export interface PromptMessage {
  role: Role;
  content: string | ContentBlock;
}

export interface ToolAnnotations {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
}
