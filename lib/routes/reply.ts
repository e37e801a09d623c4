import type { ServerResponse } from 'node:http';
import { isRecord } from '../protocol/json.js';

/** Sends a value as the controller would. It is given only where middleware or a hook may change that value. */
export type Reply = (value: unknown) => void;

type ExpressResponse = ServerResponse &
  Record<'json' | 'send', Reply> & { app: { get(key: string): unknown } };
type FastifyReply = { raw: ServerResponse; send: Reply };

const replacesSending = (response: object): boolean =>
  ['json', 'send', 'write', 'end'].some((method) => Object.hasOwn(response, method));

/** Fastify has no public way to list the hooks and serializers that a route inherits. */
function hidden(holder: object, name: string): unknown {
  const key = Object.getOwnPropertySymbols(holder).find(
    ({ description }) => description === `fastify.${name}`,
  );
  return key && Reflect.get(holder, key);
}

export function expressReply(sender: ServerResponse): Reply | undefined {
  const response = sender as ExpressResponse;
  const isWatched =
    replacesSending(response) ||
    // This is `app.response`.
    replacesSending(Object.getPrototypeOf(response) as object) ||
    response.app.get('json replacer');
  if (!isWatched) return undefined;
  return (value) => {
    if (!(value instanceof Buffer))
      return typeof value === 'string' ? response.send(value) : response.json(value);
    response.write(value);
    response.end();
  };
}

export function fastifyReply(request: object, sender: unknown): Reply | undefined {
  const reply = sender as FastifyReply;
  const context = hidden(request, 'context');
  const isWatched =
    !isRecord(context) ||
    context.preSerialization ||
    context.onSend ||
    (isRecord(context.schema) && context.schema.response) ||
    hidden(context, 'replySerializerDefault') ||
    hidden(reply, 'reply.serializer') ||
    replacesSending(reply.raw) ||
    Object.hasOwn(reply, 'send');
  return isWatched ? (value) => reply.send(value) : undefined;
}
