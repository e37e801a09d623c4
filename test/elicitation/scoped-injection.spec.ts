import { Injectable, Scope } from '@nestjs/common';
import { Injector } from '@nestjs/core/injector/injector.js';
import { ElicitContext, Tool } from 'nest-mcp-kit';
import { startApp } from '../support/app.js';
import { callTool } from './dialogue.js';

// Nest 11.2 lacks this step, and so knows nothing of a scoped provider's dependencies at boot.
const LOOKUP = 'lookupSkippedProviderDependencies';
beforeAll(() => {
  if (LOOKUP in Injector.prototype)
    jest.spyOn(Injector.prototype as any, LOOKUP).mockResolvedValue(undefined);
});

it.each([Scope.REQUEST, Scope.TRANSIENT])(
  'asks in the first call of a provider of scope %d',
  async (scope) => {
    @Injectable({ scope })
    class Desk {
      constructor(private readonly context: ElicitContext) {}

      @Tool({ name: 'pay' })
      pay() {
        return this.context.confirm('pay', 'Pay?');
      }
    }
    const app = await startApp({ providers: [Desk] });
    try {
      expect((await callTool(app, 'pay')).asked).toHaveProperty('pay');
    } finally {
      await app.close();
    }
  },
);
