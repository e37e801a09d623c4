import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { requestId, type send } from './client.js';
import type { ServerProcess } from './server-process.js';

const answersByServer = new WeakMap<ServerProcess, EventEmitter>();
let lastId = requestId;

/** Emits each of the server's messages under its id. */
function answersOf(server: ServerProcess) {
  if (!answersByServer.has(server)) {
    const answers = new EventEmitter().setMaxListeners(0);
    createInterface(server.child.stdout).on('line', (line) => {
      const message = JSON.parse(line);
      answers.emit(`${message.id}`, message);
    });
    answersByServer.set(server, answers);
  }
  return answersByServer.get(server);
}

/** Stands in for `send`. Requests share the pipe, so each travels under an id of its own. */
export const sendOverPipe: typeof send = async (server, { body }) => {
  const id = `${++lastId}`;
  const answer = once(answersOf(server), id, { signal: AbortSignal.timeout(10_000) });
  server.child.stdin.write(`${body.replace(`${requestId}`, id)}\n`);
  const [message] = await answer;
  return { status: 200, headers: {}, message: { ...message, id: requestId }, earlier: [] };
};
