import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Chain, Effect } from './chain.js';

/** The outside world, in the runner's process: it quotes prices and books every effect, repeated or not. */
export async function startLedger(chains: Chain[]) {
  const byOrder = new Map(chains.map((chain) => [chain.order, chain]));
  const events = new EventEmitter<{ effect: [Effect] }>();
  const server = createServer({ keepAliveTimeout: 0 }, async (request, response) => {
    const effect = (await json(request).catch(() => undefined)) as Effect | undefined;
    // Its sender was killed in mid-request.
    if (!effect) return;
    const chain = byOrder.get(effect.order)!;
    if (request.url === '/effect') {
      chain.effects.push({ ...effect, consented: chain.consents.has(effect.amount) });
      // Before the reply, so that a fault can strike between an effect and its record.
      events.emit('effect', effect);
    }
    response.end(String(chain.price));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    events,
    stop: () => server.close().closeAllConnections(),
  };
}

export type Ledger = Awaited<ReturnType<typeof startLedger>>;
