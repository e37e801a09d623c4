import { setTimeout } from 'node:timers/promises';

/** Polls until `probe` gives something truthy. */
export async function until<T>(probe: () => T | Promise<T>, timeoutMs = 30_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Still waiting for ${String(probe)}`);
    await setTimeout(10);
  }
}
