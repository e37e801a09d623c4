import type { ServerResponse } from 'node:http';
import { isRecord } from '../../protocol/json.js';

type Send = (value: unknown) => void;

/** It is given only where middleware or a hook may change what the controller sends. */
export interface Reply {
  /** As the controller would. */
  send: Send;
  /** That code gets the data, as redactors do, and not only its bytes, as compression and sessions do. */
  seesData: boolean;
}

type ExpressResponse = ServerResponse &
  Record<'json' | 'send', Send> & { app: { get(key: string): unknown } };
type FastifyReply = { raw: ServerResponse; send: Send };

const DATA_METHODS = ['json', 'send'];
const BYTE_METHODS = ['write', 'end'];

const replaces = (response: object, methods: string[]): boolean =>
  methods.some((method) => Object.hasOwn(response, method));

/** Fastify has no public way to list the hooks and serializers that a route inherits. */
function hidden(holder: object, name: string): unknown {
  const key = Object.getOwnPropertySymbols(holder).find(
    ({ description }) => description === `fastify.${name}`,
  );
  return key && Reflect.get(holder, key);
}

export function expressReply(sender: ServerResponse): Reply | undefined {
  const response = sender as ExpressResponse;
  // Its prototype is `app.response`.
  const holders = [response, Object.getPrototypeOf(response) as object];
  const seesData = holders.some((holder) => replaces(holder, DATA_METHODS));
  const isWatched =
    seesData || holders.some((holder) => replaces(holder, BYTE_METHODS)) || response.app.get('json replacer');
  if (!isWatched) return undefined;
  const send: Send = (value) => {
    if (!(value instanceof Buffer))
      return typeof value === 'string' ? response.send(value) : response.json(value);
    response.write(value);
    response.end();
  };
  return { send, seesData };
}

export function fastifyReply(request: object, sender: unknown): Reply | undefined {
  const reply = sender as FastifyReply;
  const context = hidden(request, 'context');
  const send: Send = (value) => reply.send(value);
  if (
    !isRecord(context) ||
    context.preSerialization ||
    hidden(context, 'replySerializerDefault') ||
    hidden(reply, 'reply.serializer') ||
    replaces(reply, DATA_METHODS)
  )
    return { send, seesData: true };
  const isWatched =
    context.onSend ||
    (isRecord(context.schema) && context.schema.response) ||
    replaces(reply.raw, BYTE_METHODS);
  return isWatched ? { send, seesData: false } : undefined;
}
