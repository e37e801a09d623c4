import type { Call } from '../execution/call/call.js';
import { type Entry, HARMLESS } from '../execution/entry.interface.js';
import { unwrapEnvelope } from '../execution/envelope.js';
import { rethrowAsMcpError } from '../execution/failures.js';
import type { Handler, Outcome } from '../execution/handler.js';
import { withinLimit } from '../execution/payload.js';
import { isRecord, RawJson } from '../protocol/json.js';
import type { JsonObject, Result } from '../protocol/protocol.types.js';
import { stringify } from '../schema/serialization/serialize.js';
import type { PromptOptions } from './prompt.decorator.js';

function toMessage(message: unknown): JsonObject {
  const { role, content } = isRecord(message) ? message : { role: 'user', content: message };
  const block = typeof content === 'string' ? { type: 'text', text: content } : content;
  if ((role !== 'user' && role !== 'assistant') || !isRecord(block) || typeof block.type !== 'string') {
    throw new Error("A prompt must return a string, or messages such as { role: 'user', content: 'text' }.");
  }
  return { role, content: block };
}

export class PromptEntry implements Entry {
  readonly definition: JsonObject;
  readonly policy = HARMLESS;
  readonly presentError = rethrowAsMcpError;

  constructor(
    readonly key: string,
    private readonly options: PromptOptions,
    readonly handler: Handler,
  ) {
    const { title, description, icons, _meta } = options;
    const { properties = {}, required = [] } = handler.binder.input.jsonSchema;
    const args = Object.entries(properties).map(([name, schema]) => ({
      name,
      title: schema.title,
      description: schema.description,
      required: required.includes(name),
    }));
    this.definition = { name: key, title, description, arguments: args, icons, _meta };
  }

  present(outcome: Outcome, call: Call): Result {
    const value = unwrapEnvelope(outcome);
    const prompt = isRecord(value) && 'messages' in value ? value : { messages: value };
    const messages = stringify([prompt.messages].flat().map(toMessage)) as string;
    return {
      description: typeof prompt.description === 'string' ? prompt.description : this.options.description,
      messages: new RawJson(withinLimit(messages, call)),
    };
  }
}
