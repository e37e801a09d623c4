import { spawn, type SpawnOptions } from 'node:child_process';
import { chown, mkdtemp } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { until } from './until.js';

const NOBODY = 65534;

/** Spawn options with a new folder, and a user other than root, whom PostgreSQL and some builds of nginx refuse. */
export async function unprivileged(prefix: string) {
  const cwd = await mkdtemp(join(tmpdir(), prefix));
  const { uid, gid } = process.getuid!() === 0 ? { uid: NOBODY, gid: NOBODY } : userInfo();
  await chown(cwd, uid, gid);
  return { cwd, uid, gid };
}

/** Starts a server and waits until `isReady`, which is given its output so far and may reject while it is not. */
export async function startDaemon(
  [command, ...args]: string[],
  options: SpawnOptions,
  isReady: (output: string) => unknown,
) {
  const child = spawn(command, args, options);
  let output = '';
  let running = true;
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (data) => (output += data));
  child.on('error', (error) => (output += error.message));
  const closed = new Promise((resolve) => child.on('close', resolve)).then(() => (running = false));
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await closed;
  };

  try {
    await until(async () => {
      if (!running) throw new Error('It has exited.');
      return Promise.resolve(isReady(output)).catch(() => false);
    }, 60_000);
  } catch (cause) {
    await end('SIGTERM');
    throw new Error(`${command} did not start:\n${output}`, { cause });
  }
  return { output: () => output, end };
}
