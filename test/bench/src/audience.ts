import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { boardUri } from './catalogue/background.js';
import { modernRequest, post, resultOf, send } from './client.js';
import { connections, forEach } from './load.js';
import type { ServerProcess } from './server-process.js';

const notifications = { resourceSubscriptions: [boardUri] };
const listen = modernRequest('subscriptions/listen', { notifications });
const touch = modernRequest('tools/call', { name: 'touch_board', arguments: {} });
const patienceMs = 30_000;

/** Listen streams that all watch one resource. They stay open until the server's agent is destroyed. */
export class Audience {
  /** Emits the number of a change once every stream has heard of it. */
  private readonly heard = new EventEmitter().setMaxListeners(connections);
  private readonly hearers = new Map<number, number>();
  private changes = 0;

  private constructor(
    private readonly server: ServerProcess,
    private readonly size: number,
  ) {}

  static async gather(server: ServerProcess, size: number) {
    const audience = new Audience(server, size);
    await forEach(Array.from({ length: size }), () => audience.join());
    return audience;
  }

  /** Announces one change, and waits until it has come down every stream. */
  async announce() {
    await Promise.all([
      once(this.heard, `${++this.changes}`, { signal: AbortSignal.timeout(patienceMs) }).catch(() =>
        assert.fail('a change did not reach every stream'),
      ),
      send(this.server, touch).then(resultOf),
    ]);
  }

  private async join() {
    const response = await post(this.server, listen);
    assert.equal(response.statusCode, 200, `a stream was refused with HTTP ${response.statusCode}`);
    // A stream that breaks shows as a change that does not arrive.
    const lines = createInterface(response).on('error', () => {});
    let updates = 0;
    lines.on('line', (line) => {
      if (line.includes('"notifications/resources/updated"')) this.hear(++updates);
      else if (line.startsWith('data:')) lines.emit('message', JSON.parse(line.slice('data:'.length)));
    });
    const [first] = await once(lines, 'message', { signal: AbortSignal.timeout(patienceMs) });
    assert.deepEqual(first.params?.notifications, notifications, `not subscribed: ${JSON.stringify(first)}`);
  }

  private hear(change: number) {
    this.hearers.set(change, (this.hearers.get(change) ?? 0) + 1);
    if (this.hearers.get(change) === this.size) this.heard.emit(`${change}`);
  }
}

/** Gives a function that announces one change to 1,000 streams. */
export async function verifyFanOut(server: ServerProcess) {
  server.agent.destroy();
  await server.ask('drain');
  const audience = await Audience.gather(server, 1000);
  await audience.announce();
  return () => audience.announce();
}
