import { unwrapEnvelope } from '../../execution/envelope.js';
import { isRecord } from '../../protocol/json.js';
import type { JsonObject, Result } from '../../protocol/protocol.types.js';
import type { JsonSchema } from '../../schema/schema.types.js';
import { DONE } from '../../tools/tool.entry.js';

interface Block {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  resource?: { text?: string; blob?: string; mimeType?: string };
}

/** A result as the body of the route's response. */
export interface ResultBody {
  value: unknown;
  type?: string;
  /** The fields of the result, for a body that has been changed. */
  read(bytes: Buffer): Result;
}

const parse = (bytes: Buffer): unknown => JSON.parse(bytes.toString());
export const textResult = (text: string): Result => ({ content: [{ type: 'text', text }] });

function dataBody(returned: unknown, schema?: JsonSchema): ResultBody {
  const read = (bytes: Buffer): Result => {
    const value = typeof returned === 'string' ? bytes.toString() : parse(bytes);
    const data = schema ? unwrapEnvelope({ value, returned }, schema.properties) : value;
    return { ...textResult(JSON.stringify(data)), structuredContent: data };
  };
  return { value: returned, read };
}

/** In the shape that Nest gives an exception. */
function errorBody(message: string): ResultBody {
  const returned = { statusCode: 422, message };
  const read = (bytes: Buffer): Result => {
    const error = unwrapEnvelope({ value: parse(bytes), returned });
    return textResult(
      isRecord(error) && typeof error.message === 'string' ? error.message : bytes.toString(),
    );
  };
  return { value: returned, read };
}

function fileBody(block: Block): ResultBody {
  const file: JsonObject = block.resource ?? { ...block };
  const key = ['text', 'blob'].find((name) => name in file) ?? 'data';
  const encoding = key === 'text' ? 'utf8' : 'base64';
  const read = (bytes: Buffer): Result => {
    const changed = { ...file, [key]: bytes.toString(encoding) };
    return { content: [block.resource ? { ...block, resource: changed } : changed] };
  };
  return {
    value: Buffer.from(file[key] as string, encoding),
    type: file.mimeType as string | undefined,
    read,
  };
}

/** Undefined where the method returned nothing. */
export function bodyOf(result: Result, schema?: JsonSchema): ResultBody | undefined {
  const { content, structuredContent } = JSON.parse(JSON.stringify(result)) as {
    content: Block[];
    structuredContent?: unknown;
  };
  if (structuredContent !== undefined) return dataBody(structuredContent, schema);
  const block = content.length === 1 ? content[0] : undefined;
  if (block?.resource ?? block?.data) return fileBody(block);
  if (block?.text === undefined) {
    const read = (bytes: Buffer): Result => {
      const blocks = unwrapEnvelope({ value: parse(bytes), returned: content });
      return Array.isArray(blocks) ? { content: blocks } : textResult(bytes.toString());
    };
    return { value: content, read };
  }
  if (result.isError) return errorBody(block.text);
  return block.text === DONE
    ? undefined
    : { value: block.text, read: (bytes) => textResult(bytes.toString()) };
}
