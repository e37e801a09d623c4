import { setTimeout } from 'node:timers/promises';
import { Injectable, Module, Scope } from '@nestjs/common';
import { McpAuditor, McpModule, Tool } from 'nest-mcp-kit';
import { bootError, startApp } from '../support/app.js';
import { until } from '../support/until.js';
import { Wire } from '../support/wire.js';
import { Bank, Recorder } from './bank.js';

describe('an auditor', () => {
  it.each([
    ['throws', () => JSON.parse('{'), 'JSON'],
    ['rejects', () => Promise.reject(new Error('Disk\nfull.')), '"Disk\\nfull."'],
    ['hangs', () => new Promise(() => {}), 'did not answer within 50 ms'],
  ])('that %s leaves the result alone, and its event in the log', async (_fault, record, reason) => {
    const app = await startApp({
      mcp: { limits: { storeTimeoutMs: 50 } },
      providers: [Bank, { provide: McpAuditor, useValue: { record, capture: { arguments: true } } }],
    });
    const { result } = await app.wire.call('pay', { amount: 5, note: 'private' });
    await app.close();
    expect(result.structuredContent.paid).toBe(5);
    const lines = app.logs.filter((line) => line.includes('may not have been recorded'));
    expect(lines).toEqual([expect.stringContaining(reason)]);
    expect(lines[0]).toMatch(/"name":"pay".*"outcome":"ok"/);
    expect(lines[0]).not.toContain('private');
  });

  it.each(['first', 'second'])(
    'has the event of a call that the %s server ends during shutdown',
    async (path) => {
      const order: string[] = [];
      @Injectable()
      class Slow {
        @Tool({ name: 'slow', description: 'Outlasts the start of the shutdown' })
        async slow() {
          order.push('entered');
          await until(() => order.includes('closing'));
          await setTimeout(30);
        }
        async record({ outcome }) {
          await setTimeout(50);
          order.push(outcome);
        }
        onModuleDestroy() {
          order.push('destroyed');
        }
      }
      @Module({ providers: [Slow, { provide: McpAuditor, useExisting: Slow }] })
      class SlowModule {}
      const servers = ['first', 'second'].map((name) =>
        McpModule.forRoot({ name, version: '1', path: name, include: [SlowModule] }),
      );
      const app = await startApp({ mcp: false, imports: [...servers, SlowModule] });
      const calling = new Wire(`${app.origin}/${path}`).call('slow');
      await until(() => order.length);
      order.push('closing');
      await Promise.all([app.close(), calling]);
      expect(order).toEqual(['entered', 'closing', 'ok', 'destroyed']);
    },
  );

  it('hears every server, from any module', async () => {
    const audit = new Recorder();
    @Module({ providers: [Bank] })
    class BankModule {}
    @Module({ providers: [audit.provider] })
    class AuditModule {}
    const admin = McpModule.forRoot({ name: 'admin', version: '1', path: 'admin', include: [BankModule] });
    const app = await startApp({ imports: [admin, BankModule, AuditModule] });
    await app.wire.send('tools/list');
    await new Wire(`${app.origin}/admin`).send('tools/list');
    await app.close();
    expect(audit.events.map(({ server }) => server)).toEqual(['test', 'admin']);
  });

  it('stops the boot if it is scoped, incomplete or one of several', async () => {
    const { provider } = new Recorder();
    @Module({ providers: [provider] })
    class Other {}
    const scoped = { provide: McpAuditor, useFactory: () => new Recorder(), scope: Scope.REQUEST };
    expect(await bootError({ providers: [scoped] })).toContain('must be a singleton');
    expect(await bootError({ providers: [{ provide: McpAuditor, useValue: {} }] })).toContain('no record(');
    expect(await bootError({ imports: [Other], providers: [provider] })).toContain('several modules');
  });
});
