import { toBase64 } from '../execution/payload.js';
import { brand } from '../protocol/brand.js';
import type {
  ContentBlock,
  ContentExtras,
  ResourceContents,
  ResourceLink,
} from '../protocol/content.types.js';
import type { JsonObject } from '../protocol/protocol.types.js';

export interface ToolResultFields {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: JsonObject;
}

/** A protocol result. Any other value that a tool returns is data, whatever it looks like. */
export class ToolResult implements ToolResultFields {
  readonly content: ContentBlock[];
  declare readonly structuredContent?: unknown;
  declare readonly isError?: boolean;
  declare readonly _meta?: JsonObject;

  constructor({ content = [], ...rest }: ToolResultFields) {
    this.content = content;
    Object.assign(this, rest);
  }

  /** Joins parts into one result, which is an error if any part is. The last `structuredContent` is kept. */
  static of(...parts: (ToolResult | ContentBlock | string)[]): ToolResult {
    const joined: ToolResultFields = {};
    const content = parts.flatMap((part): ContentBlock | ContentBlock[] => {
      if (typeof part === 'string') return { type: 'text', text: part };
      if (!(part instanceof ToolResult)) return part;
      if (part.isError) joined.isError = true;
      if (part.structuredContent !== undefined) joined.structuredContent = part.structuredContent;
      if (part._meta) joined._meta = { ...joined._meta, ...part._meta };
      return part.content;
    });
    return new ToolResult({ content, ...joined });
  }

  static text(text: string, extras?: ContentExtras): ToolResult {
    return ToolResult.of({ type: 'text', text, ...extras });
  }

  /** `data` is bytes, or Base64 text. */
  static image(data: Uint8Array | string, mimeType: string, extras?: ContentExtras): ToolResult {
    return ToolResult.of({ type: 'image', data: toBase64(data), mimeType, ...extras });
  }

  /** `data` is bytes, or Base64 text. */
  static audio(data: Uint8Array | string, mimeType: string, extras?: ContentExtras): ToolResult {
    return ToolResult.of({ type: 'audio', data: toBase64(data), mimeType, ...extras });
  }

  static link(link: ResourceLink): ToolResult {
    return ToolResult.of({ type: 'resource_link', ...link });
  }

  static resource(resource: ResourceContents, extras?: ContentExtras): ToolResult {
    return ToolResult.of({ type: 'resource', resource, ...extras });
  }

  static error(text: string): ToolResult {
    return new ToolResult({ content: [{ type: 'text', text }], isError: true });
  }
}

brand(ToolResult, 'ToolResult');
