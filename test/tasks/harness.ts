import { randomUUID } from 'node:crypto';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { McpTasksModule, type McpTasksOptions } from 'nest-mcp-kit/tasks';
import { type AppSetup, startApp, type TestApp } from '../support/app.js';
import { describeRedis, startRedis, type TestRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import type { Wire } from '../support/wire.js';

export const TASKS = 'io.modelcontextprotocol/tasks';
export const INLINE = { elicitation: { form: {}, url: {} } };
export const FOLLOWS = { ...INLINE, extensions: { [TASKS]: {} } };
export const YES = { action: 'accept', content: { confirm: true } };

export class TaskClient {
  readonly wire: Wire;

  constructor(app: TestApp, headers: Record<string, string> = {}) {
    this.wire = app.wire.with({ capabilities: FOLLOWS, headers });
  }

  async start(name: string, args?: object): Promise<string> {
    const { result, error } = await this.wire.call(name, args);
    if (result?.resultType !== 'task') throw new Error(`No task: ${JSON.stringify(error ?? result)}`);
    return result.taskId;
  }

  get = (taskId: string) => this.wire.send('tasks/get', { taskId });
  cancel = (taskId: string) => this.wire.send('tasks/cancel', { taskId });
  update = (taskId: string, inputResponses: object) =>
    this.wire.send('tasks/update', { taskId, inputResponses });

  when(taskId: string, ready: (task: any) => unknown) {
    return until(async () => {
      const { result, error } = await this.get(taskId);
      if (error) throw new Error(error.message);
      return ready(result) ? result : undefined;
    }, 4000);
  }

  asking = (taskId: string, key: string) => this.when(taskId, (task) => task.inputRequests?.[key]);
  ended = (taskId: string) =>
    this.when(taskId, ({ status }) => !['working', 'input_required'].includes(status));

  async resultOf(name: string, args?: object) {
    return (await this.ended(await this.start(name, args))).result;
  }
}

type Start = (setup: AppSetup, options?: McpTasksOptions) => Promise<TestApp>;

/** Runs a suite in process on Express, and on Redis on Fastify. */
export function onBothBackEnds(title: string, suite: (start: Start) => void) {
  for (const shared of [false, true]) {
    (shared ? describeRedis : describe)(`${title}, ${shared ? 'on Redis' : 'in process'}`, () => {
      const apps: TestApp[] = [];
      let redis: TestRedis | undefined;
      beforeAll(async () => {
        if (shared) redis = await startRedis();
      });
      afterAll(async () => {
        await Promise.all(apps.map((app) => app.close()));
        await redis?.stop();
      });
      suite(async (setup, options) => {
        const store = redis
          ? [McpRedisModule.forRoot({ url: redis.url, keyPrefix: `${randomUUID()}:` })]
          : [];
        const app = await startApp({
          adapter: shared ? 'fastify' : 'express',
          mcp: { secret: 's'.repeat(32), limits: { shutdownMs: 100 } },
          ...setup,
          imports: [...store, McpTasksModule.forRoot(options)],
        });
        apps.push(app);
        return app;
      });
    });
  }
}
