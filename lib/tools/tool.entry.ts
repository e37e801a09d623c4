import { isUtf8 } from 'node:buffer';
import type { StreamableFile } from '@nestjs/common';
import type { Call } from '../execution/call/call.js';
import type { Entrance, Entry, RoundPolicy } from '../execution/entry.interface.js';
import { unwrapEnvelope } from '../execution/envelope.js';
import { clientFault, conceal } from '../execution/failures.js';
import { finalityOf } from '../execution/finality.js';
import type { Handler, Outcome } from '../execution/handler.js';
import { isBinary, readBinary, withinLimit } from '../execution/payload.js';
import type { ToolAnnotations } from '../protocol/content.types.js';
import { isRecord, RawJson } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import { headerParams } from '../schema/header-params.js';
import { describeIssues } from '../schema/issues.js';
import type { OutputSchema } from '../schema/schema.types.js';
import { stringify } from '../schema/serialization/serialize.js';
import type { IsFinal } from '../schema/serialization/spent-transforms.js';
import { isAdopted, UNPRESENTABLE } from './adoption.js';
import { roundPolicy } from './round-policy.js';
import { ToolResult, type ToolResultFields } from './tool-result.js';
import type { ToolOptions } from './tool.decorator.js';

/** The text for a method that returns nothing. */
export const DONE = 'Done.';

const textContent = (text: string): RawJson =>
  new RawJson(`[{"type":"text","text":${JSON.stringify(text)}}]`);

/** Hosts seldom show a blob to the model, so a text file goes as text where that loses nothing. */
function readable(blob: string, mimeType: string): { text: string } | { blob: string } {
  const bytes = /^text\/|[/+](json|xml)\b/.test(mimeType) ? Buffer.from(blob, 'base64') : undefined;
  return bytes && isUtf8(bytes) ? { text: bytes.toString() } : { blob };
}

export function toolError(text: string): Result {
  return { content: textContent(text), isError: true };
}

export class ToolEntry implements Entry {
  readonly definition: JsonObject;
  readonly policy: RoundPolicy;
  readonly entrance?: Entrance;
  readonly headerParams: ReturnType<typeof headerParams>;

  constructor(
    readonly key: string,
    readonly options: ToolOptions,
    readonly handler: Handler,
    private readonly output?: OutputSchema,
    route?: { hints?: ToolAnnotations; entrance: Entrance },
  ) {
    const { title, description, icons, _meta } = options;
    // A verb is a guess at what a method does: good for hosts, but only the author's own hints relax the retry rules.
    const annotations = route ? { ...route.hints, ...options.annotations } : options.annotations;
    this.entrance = route?.entrance;
    const inputSchema = handler.binder.input.jsonSchema;
    const outputSchema = output?.jsonSchema;
    this.definition = { name: key, title, description, inputSchema, outputSchema, annotations, icons, _meta };
    this.headerParams = headerParams(inputSchema);
    this.policy = roundPolicy(options, handler);
  }

  async present(outcome: Outcome, call: Call): Promise<Result> {
    const { value, returned } = outcome;
    try {
      if (value instanceof ToolResult) return await this.presentResult(value, call);
      if (returned instanceof ToolResult) return await this.presentResult(unwrapEnvelope(outcome), call);
      const isFinal = finalityOf(call, outcome);
      if (this.output) {
        const data = unwrapEnvelope(outcome, this.output.jsonSchema.properties);
        return this.presentJson(await this.serialize(data, isAdopted(data, returned), isFinal), call);
      }
      const file = [value, returned].find(isBinary);
      if (file) return await this.presentFile(file, call);
      if (typeof value === 'string') return { content: textContent(withinLimit(value, call)) };
      return this.presentJson(stringify(value, isFinal), call);
    } catch (error) {
      return toolError(clientFault(error)?.message ?? conceal(error, call, UNPRESENTABLE));
    }
  }

  presentError(error: unknown, call: Call): Result {
    if (error instanceof McpError) throw error;
    return toolError(clientFault(error)?.message ?? conceal(error, call));
  }

  private presentJson(json: string | undefined, call: Call): Result {
    if (json === undefined) return { content: textContent(DONE) };
    const content = textContent(withinLimit(json, call));
    const structured = this.output ?? (json[0] === '{' || json[0] === '[');
    return structured ? { content, structuredContent: new RawJson(json) } : { content };
  }

  /** An interceptor may have turned the `ToolResult` into a plain object. */
  private async presentResult(result: unknown, call: Call): Promise<Result> {
    if (!isRecord(result) || !Array.isArray(result.content)) {
      throw new Error('An interceptor changed the shape of a ToolResult. List it in "skipInterceptors".');
    }
    const { content = [], structuredContent, isError, _meta } = result as ToolResultFields;
    const structured = structuredContent !== undefined || (this.output && !isError);
    const json = structured ? await this.serialize(structuredContent) : undefined;
    const blocks =
      content.length === 0 && json !== undefined ? textContent(json).text : (stringify(content) as string);
    const meta = stringify(_meta);
    withinLimit(`${blocks}${json ?? ''}${meta ?? ''}`, call);
    return {
      content: new RawJson(blocks),
      structuredContent: json === undefined ? undefined : new RawJson(json),
      isError,
      _meta: meta === undefined ? undefined : (JSON.parse(meta) as unknown),
    };
  }

  private async presentFile(file: Uint8Array | StreamableFile, call: Call): Promise<Result> {
    const { blob, mimeType } = await readBinary(file, call);
    const type = /^(image|audio)\//.exec(mimeType)?.[1];
    const resource = { uri: `result://${this.key}`, mimeType, ...readable(blob, mimeType) };
    return { content: [type ? { type, data: blob, mimeType } : { type: 'resource', resource }] };
  }

  private async serialize(value: unknown, adopted = false, isFinal?: IsFinal): Promise<string | undefined> {
    if (!this.output) return stringify(value);
    const checked = await this.output.stringify(value, adopted, isFinal);
    if (checked.issues)
      throw new Error(`The result does not match "output": ${describeIssues(checked.issues)}`);
    return checked.value;
  }
}
