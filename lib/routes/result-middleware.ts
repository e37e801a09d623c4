import type { Call } from '../execution/call/call.js';
import { unwrapEnvelope } from '../execution/envelope.js';
import { conceal } from '../execution/failures.js';
import { withinLimit } from '../execution/payload.js';
import { inTime } from '../execution/store-deadline.js';
import { isRecord } from '../protocol/json.js';
import type { Result } from '../protocol/protocol.types.js';
import type { JsonSchema } from '../schema/schema.types.js';
import { UNPRESENTABLE } from '../tools/adoption.js';
import { toolError } from '../tools/tool.entry.js';
import { textOf } from './path-template.js';
import type { Probe, Reply } from './probe.js';

/** Middleware gets at a result by replacing one of the two methods that Nest sends it with. */
export function expressReply(response: object): Reply | undefined {
  if (!Object.hasOwn(response, 'json') && !Object.hasOwn(response, 'send')) return undefined;
  const sender = response as Record<'json' | 'send', Reply>;
  return (value) => (typeof value === 'string' ? sender.send(value) : sender.json(value));
}

/** Fastify has no public way to list the hooks that a route inherits. */
export function fastifyReply(request: object, reply: unknown): Reply | undefined {
  const key = Object.getOwnPropertySymbols(request).find(
    ({ description }) => description === 'fastify.context',
  );
  const context: unknown = key && Reflect.get(request, key);
  if (isRecord(context) && !context.preSerialization) return undefined;
  return (value) => (reply as { send: Reply }).send(value);
}

/** The data or the text of a result. Files have neither. */
function valueOf(result: Result): unknown {
  const { content, structuredContent } = JSON.parse(JSON.stringify(result)) as {
    content: { text?: string }[];
    structuredContent?: unknown;
  };
  return structuredContent ?? (content.length === 1 ? content[0]?.text : undefined);
}

/** Gives the result as the route's middleware has left it, so that what it redacts stays hidden. */
export async function throughMiddleware(
  result: Result,
  probe: Probe,
  reply: Reply,
  call: Call,
): Promise<Result> {
  const returned = valueOf(result);
  if (returned === undefined) return result;
  const sent = textOf(returned);
  try {
    const outcome = await inTime(probe.pass(returned, reply), call.server.limits.middlewareMs, 'Middleware');
    if (outcome.kind !== 'answered' || probe.response.statusCode >= 300)
      throw new Error("Middleware did not let the route's response through.");
    if (outcome.text === sent) return result;
    const text = withinLimit(outcome.text, call);
    if (result.structuredContent === undefined) return { ...result, content: [{ type: 'text', text }] };
    const value: unknown = typeof returned === 'string' ? text : JSON.parse(text);
    const schema = call.entry?.definition.outputSchema as JsonSchema | undefined;
    const data = schema ? unwrapEnvelope({ value, returned }, schema.properties) : value;
    return { ...result, content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
  } catch (error) {
    return toolError(conceal(error, call, UNPRESENTABLE));
  }
}
