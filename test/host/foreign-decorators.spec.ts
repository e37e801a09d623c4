import { Injectable, SetMetadata } from '@nestjs/common';
import { Tool } from 'nest-mcp-kit';
import { bootError } from '../support/app.js';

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
