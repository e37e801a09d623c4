import type { Call } from '../execution/call/call.js';
import { isRecord, RawJson } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import type { JsonSchema } from '../schema/schema.types.js';

const RESOURCE_NOT_FOUND = -32002;
const FIRST_WITH_LINKS = '2025-06-18';
/** Any other error is HTTP 200 in this era, where a 404 tells the client that its session is dead. */
const KEPT_STATUSES = [401, 403, 429];

const translatedLists = new WeakMap<RawJson, RawJson>();

const plain = (value: unknown): unknown => (value instanceof RawJson ? value.toJSON() : value);

/** These revisions allow only an object as structured content. */
function wrapSchema({ $schema, $defs, ...schema }: JsonSchema): JsonSchema {
  const wrapped = JSON.stringify({
    $schema,
    $defs,
    type: 'object',
    properties: { result: schema },
    required: ['result'],
  });
  return JSON.parse(
    wrapped.replace(/"\$ref":"#(?!\/\$defs\/)(?=[/"])/g, '"$$ref":"#/properties/result'),
  ) as JsonSchema;
}

function translateTools(tools: unknown): RawJson {
  const known = tools instanceof RawJson ? translatedLists.get(tools) : undefined;
  if (known) return known;
  const list = (plain(tools) as { outputSchema?: JsonSchema }[]).map((tool) =>
    tool.outputSchema && tool.outputSchema.type !== 'object'
      ? { ...tool, outputSchema: wrapSchema(tool.outputSchema) }
      : tool,
  );
  const translated = new RawJson(JSON.stringify(list));
  if (tools instanceof RawJson) translatedLists.set(tools, translated);
  return translated;
}

function translateStructured(value: unknown, { entry }: Call): unknown {
  if (value === undefined) return undefined;
  const json = value instanceof RawJson ? value.text : JSON.stringify(value);
  const schema = entry?.definition.outputSchema as JsonSchema | undefined;
  return (schema ? schema.type === 'object' : json.startsWith('{'))
    ? value
    : new RawJson(`{"result":${json}}`);
}

function withoutLink(block: unknown): unknown {
  return isRecord(block) && block.type === 'resource_link'
    ? { type: 'text', text: JSON.stringify(block) }
    : block;
}

export function translateResult(result: Result, call: Call): Result {
  const { method, meta } = call;
  const linksUnknown = meta.protocolVersion < FIRST_WITH_LINKS;
  if (method === 'tools/call') {
    const { content, structuredContent, isError, _meta } = result;
    const mayLink = linksUnknown && !(content instanceof RawJson && !content.text.includes('resource_link'));
    const blocks = mayLink ? (plain(content) as unknown[]).map(withoutLink) : content;
    return {
      content: blocks,
      structuredContent: translateStructured(structuredContent, call),
      isError,
      _meta,
    };
  }
  const { ttlMs, cacheScope, resultType, ...rest } = result;
  if (method === 'tools/list') rest.tools = translateTools(rest.tools);
  if (method === 'prompts/get' && linksUnknown) {
    rest.messages = (plain(rest.messages) as JsonObject[]).map((message) => ({
      ...message,
      content: withoutLink(message.content),
    }));
  }
  return rest;
}

export function translateError({ code, message, data, status }: McpError): McpError {
  const notFound = code === ErrorCode.invalidParams && isRecord(data) && 'uri' in data;
  // Codes from -32020 on did not exist yet.
  const known = code === ErrorCode.missingCapability ? ErrorCode.invalidRequest : code;
  const kept =
    KEPT_STATUSES.includes(status) || code === ErrorCode.invalidRequest || code === ErrorCode.headerMismatch;
  return new McpError(notFound ? RESOURCE_NOT_FOUND : known, message, data, kept ? status : 200);
}
