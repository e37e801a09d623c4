import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { McpExtension, Tool } from 'nest-mcp-kit';
import { adapters, startApp } from '../support/app.js';
import { startInstance } from '../support/instance.js';
import { describeRedis, startRedis } from '../support/redis.js';
import { until } from '../support/until.js';
import { ID, listen } from './support.js';

@Injectable()
class Payments {
  finish?: () => void;
  connected = true;

  @Tool({ name: 'pay' }) async pay() {
    await new Promise<void>((resolve) => (this.finish = resolve));
    return this.connected ? 'paid' : 'the database was closed';
  }

  onModuleDestroy() {
    this.connected = false;
  }
}

@McpExtension('com.example/faulty')
class Faulty {
  onDrain() {
    return Promise.reject(new Error('Cannot flush.'));
  }
}

it.each(adapters)(
  'on %s, a shutdown ends streams, refuses new calls and finishes the others',
  async (adapter) => {
    const t = await startApp({ adapter, forceCloseConnections: false, providers: [Payments, Faulty] });
    const payments = t.app.get(Payments);
    const stream = await listen(t.wire, { toolsListChanged: true });
    const running = t.wire.call('pay');
    const finish = await until(() => payments.finish);
    const closed = t.close();
    expect(await stream.next()).toMatchObject({
      id: 1,
      result: { resultType: 'complete', _meta: { [ID]: 1 } },
    });
    expect(await stream.next()).toBeUndefined();
    expect((await t.wire.call('pay')).status).toBe(503);
    finish();
    expect((await running).text).toBe('paid');
    await closed;
    expect(t.logs.join()).toContain('Cannot flush.');
  },
);

describeRedis('a process', () => {
  it.each([
    ['express', 'up'],
    ['fastify', 'down'],
  ])('on %s exits by itself with Redis %s', async (ADAPTER, state) => {
    const redis = await startRedis();
    const instance = await startInstance(join(__dirname, 'shutdown.main.ts'), {
      ADAPTER,
      REDIS_URL: redis.url,
    });
    try {
      const stream = await listen(instance.wire, {});
      if (state === 'down') await redis.kill();
      let exited = false;
      void instance.stop().then(() => (exited = true));
      expect((await stream.next()).result.resultType).toBe('complete');
      await until(() => exited);
      expect(instance.output()).toBe('');
    } finally {
      await instance.kill();
      await redis.stop();
    }
  });
});
