import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Wire } from './wire.js';

/**
 * Runs a TypeScript fixture in a process of its own. The fixture reads its settings from `env`, starts an app on
 * a free port and passes it to `announce`.
 */
export async function startInstance(fixture: string, env: Record<string, string | undefined> = {}) {
  const child = fork(fixture, {
    execArgv: ['-r', join(__dirname, 'register.cjs')],
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let output = '';
  for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += String(data)));
  const exited = once(child, 'close');
  const [url] = (await Promise.race([
    once(child, 'message'),
    exited.then(() => Promise.reject(new Error(`${fixture} ended before it listened:\n${output}`))),
  ])) as [string];

  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    child.kill('SIGCONT');
    await exited;
  };
  return {
    url,
    origin: new URL(url).origin,
    wire: new Wire(url),
    output: () => output,
    pause: () => void child.kill('SIGSTOP'),
    resume: () => void child.kill('SIGCONT'),
    /** A crash. */
    kill: () => end('SIGKILL'),
    /** An orderly shutdown, with Nest's hooks. */
    stop: () => end('SIGTERM'),
  };
}

export type Instance = Awaited<ReturnType<typeof startInstance>>;

/** For the fixture: says that the app is ready, and ties the life of the process to that of the test. */
export function announce({ url, close }: { url: string; close: () => Promise<void> }) {
  process.once('SIGTERM', () => void close().then(() => process.exit()));
  process.once('disconnect', () => process.exit());
  process.send!(url);
}
