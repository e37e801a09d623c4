import type { Call } from '../execution/call/call.js';
import { type Entry, HARMLESS } from '../execution/entry.interface.js';
import { unwrapEnvelope } from '../execution/envelope.js';
import { clientFault, toMcpError } from '../execution/failures.js';
import { finalityOf } from '../execution/finality.js';
import type { Handler, Outcome } from '../execution/handler.js';
import { isBinary, readBinary, withinLimit } from '../execution/payload.js';
import { quote } from '../protocol/json.js';
import { McpError } from '../protocol/mcp.error.js';
import type { CacheHints, JsonObject, Result } from '../protocol/protocol.types.js';
import { stringify } from '../schema/serialization/serialize.js';
import type { ResourceMark } from './resource.decorator.js';
import type { UriTemplate } from './uri-template.js';

export function resourceNotFound(uri: string, message = `Resource not found: ${quote(uri)}`): McpError {
  return McpError.invalidParams(message, { uri });
}

export class ResourceEntry implements Entry {
  readonly key: string;
  readonly definition: JsonObject;
  readonly policy = HARMLESS;

  constructor(
    private readonly options: ResourceMark,
    readonly handler: Handler,
    private readonly cache: CacheHints,
    readonly template?: UriTemplate,
  ) {
    const { uri, name, title, description, mimeType, size, annotations, icons, _meta } = options;
    const address = template ? { uriTemplate: uri } : { uri, size };
    this.key = uri;
    this.definition = { ...address, name, title, description, mimeType, annotations, icons, _meta };
  }

  async present(outcome: Outcome, call: Call): Promise<Result> {
    const uri = call.params.uri as string;
    const contents = await this.contentsOf(outcome, call);
    if (!contents) throw resourceNotFound(uri);
    const { mimeType = contents.mimeType, _meta } = this.definition;
    return { contents: [{ uri, ...contents, mimeType, _meta }], ...this.cache };
  }

  presentError(error: unknown, call: Call): never {
    const fault = clientFault(error);
    throw fault?.status === 404
      ? resourceNotFound(call.params.uri as string, fault.message)
      : toMcpError(error, call);
  }

  private async contentsOf(
    outcome: Outcome,
    call: Call,
  ): Promise<(JsonObject & { mimeType: string }) | undefined> {
    const { returned } = outcome;
    const file = [outcome.value, returned].find(isBinary);
    if (file) return readBinary(file, call);
    // Data keeps an interceptor's envelope, as on a route; a document would be spoilt by it.
    const value = typeof returned === 'object' && returned !== null ? outcome.value : unwrapEnvelope(outcome);
    if (typeof value === 'string') return { text: withinLimit(value, call), mimeType: 'text/plain' };
    const json = value === null ? undefined : stringify(value, finalityOf(call, outcome));
    return json === undefined ? undefined : { text: withinLimit(json, call), mimeType: 'application/json' };
  }
}
