import { Injectable, SetMetadata } from '@nestjs/common';
import { McpRegistry, Tool } from 'nest-mcp-kit';
import { bootError, startApp } from '../support/app.js';

@Injectable()
class Payouts {
  @SetMetadata('mcp:roles', ['admin']) @Tool({ description: 'Send' }) send() {}
  @Tool({ description: 'Hold' }) @SetMetadata('mcp:scopes', ['payouts']) hold() {}
}

it('stops the boot at access rules that a move from mcp-nest left behind', async () => {
  const report = await bootError({ providers: [Payouts] });
  expect(report).toContain('Payouts.send: @ToolRoles of @rekog/mcp-nest is not enforced.');
  expect(report).toContain('Payouts.hold: @ToolScopes of @rekog/mcp-nest is not enforced.');
});

it.each(['requiredRoles', 'requiredScopes', 'guards'])(
  'refuses a run-time entry with "%s"',
  async (option) => {
    const app = await startApp({});
    try {
      const adding = app.app.get(McpRegistry).addTool({ name: 'send', [option]: ['admin'] }, () => 'Sent');
      await expect(adding).rejects.toThrow(`the option "${option}" is not enforced`);
      expect((await app.wire.call('send')).error.code).toBe(-32602);
    } finally {
      await app.close();
    }
  },
);
