import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import type { Fixture } from './workload.js';

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Starts a Redis of the benchmark's own, and names it in `REDIS_URL`. */
export async function startRedis(): Promise<Fixture> {
  const port = await freePort();
  const flags = ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''];
  const redis = spawn('redis-server', flags, { stdio: ['ignore', 'pipe', 'inherit'] });
  await once(redis, 'spawn').catch((cause) => {
    throw new Error(
      'This workload needs redis-server. Install it with `apt-get install redis-server` or `brew install redis`.',
      { cause },
    );
  });
  const exited = once(redis, 'exit');
  const teardown = () => {
    redis.kill('SIGKILL');
    return exited;
  };

  let lastLine = '';
  for await (lastLine of createInterface(redis.stdout)) {
    if (/ready to accept/i.test(lastLine))
      return { env: { REDIS_URL: `redis://127.0.0.1:${port}` }, teardown };
  }
  throw new Error(`redis-server did not start: ${lastLine}`);
}
