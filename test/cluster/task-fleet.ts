import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Ledger } from '../retries/ledger.js';
import { startApp } from '../support/app.js';
import { startInstance } from '../support/instance.js';
import { startRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import type { Wire } from '../support/wire.js';
import { workshop, type WorkshopSettings } from './workshop.js';

export const YES = { action: 'accept', content: { confirm: true } };
export const WHOLE_RUN = ['enter', 'charge', 'between', 'ship', 'return', 'commit'];
export const RESUMED_RUN = ['enter', 'charge', 'between', 'enter', 'between', 'ship', 'return', 'commit'];
export const tokenOf = (user: string) => `${user}.a-token-that-must-never-be-stored`;

function clientOf(bare: Wire, user: string) {
  const wire = bare.with({
    headers: { authorization: `Bearer ${tokenOf(user)}` },
    capabilities: { elicitation: { form: {} }, extensions: { 'io.modelcontextprotocol/tasks': {} } },
  });
  const get = async (taskId: string) => (await wire.send('tasks/get', { taskId })).result;
  return {
    wire,
    get,
    as: (other: string) => clientOf(bare, other),
    async start(tool: string, order: string, ask = false): Promise<string> {
      const { result, error } = await wire.call(tool, { order, ask });
      if (!result?.taskId) throw new Error(JSON.stringify(error ?? result));
      return result.taskId;
    },
    /** The task, once it is no longer working. */
    settled: (taskId: string) =>
      until(async () => {
        const task = await get(taskId);
        return task && task.status !== 'working' ? task : setTimeout(100);
      }, 50_000),
    answer: (taskId: string, keys = ['first', 'second']) =>
      wire.send('tasks/update', {
        taskId,
        inputResponses: Object.fromEntries(keys.map((key) => [key, YES])),
      }),
    cancel: (taskId: string) => wire.send('tasks/cancel', { taskId }),
  };
}

/** A Redis and a ledger, with workers in processes of their own and apps in this one. */
export async function startTaskFleet(redisArgs: string[] = []) {
  const redis = await startRedis(redisArgs);
  const ledger = new Ledger();
  const endings: (() => Promise<void>)[] = [];
  const shared = { redis: { url: redis.url } };
  return {
    redis,
    ledger,
    async worker(settings: Partial<WorkshopSettings> = {}, skewMs = 0) {
      const env = {
        SKEW_MS: `${skewMs}`,
        LEDGER: ledger.directory,
        SETTINGS: JSON.stringify({ ...shared, ...settings }),
      };
      const instance = await startInstance(join(__dirname, 'workshop.main.ts'), env);
      endings.push(instance.kill);
      return instance;
    },
    /** API-only, unless `tasks` says otherwise. */
    async app(settings: Partial<WorkshopSettings> = {}) {
      const metadata = workshop(ledger, { ...shared, tasks: { worker: false }, ...settings });
      const app = await startApp({ mcp: false, ...metadata });
      let closing: Promise<void> | undefined;
      const close = () => (closing ??= app.close());
      endings.push(close);
      return { ...clientOf(app.wire, 'alice'), nest: app.app, close };
    },
    /** Waits for the last of `events`, since commit hooks run after the result shows. */
    async expectEvents(order: string, events: string[]) {
      await until(() => ledger.of(order).includes(events.at(-1)!));
      expect(ledger.of(order)).toEqual(events);
    },
    async stop() {
      await Promise.all(endings.map((end) => end()));
      await redis.stop();
      ledger.remove();
    },
  };
}

export type TaskFleet = Awaited<ReturnType<typeof startTaskFleet>>;
export type TaskApp = Awaited<ReturnType<TaskFleet['app']>>;

/** These mostly wait for leases to run out, so they run side by side, each with a fleet of its own. */
export function scenario(name: string, run: (fleet: TaskFleet) => Promise<void>, redisArgs?: string[]) {
  it.concurrent(
    name,
    async () => {
      const fleet = await startTaskFleet(redisArgs);
      await run(fleet).finally(fleet.stop);
    },
    120_000,
  );
}
