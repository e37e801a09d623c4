import { type ExecutionContext, Injectable, UseGuards } from '@nestjs/common';
import { IsInt, Min } from 'class-validator';
import { Tool } from 'nest-mcp-kit';
import { useApp } from '../protocol/fixture.js';
import { accept, callTool, YES } from './dialogue.js';

class RefundDto {
  @IsInt() @Min(1) amount!: number;
}

let threshold: number;
const refund = jest.fn();
beforeEach(() => void ((threshold = 100), refund.mockClear()));

@Injectable()
@UseGuards({
  canActivate: (context: ExecutionContext) => !context.switchToHttp().getRequest().headers['x-deny'],
})
class Refunds {
  @Tool({ name: 'text', confirm: 'Refund?' })
  @Tool({ name: 'typed', confirm: (r: RefundDto) => `Refund ${r.amount}?` })
  @Tool({ name: 'large', confirm: async (r) => r.amount > threshold && `Refund ${r.amount}?` })
  @Tool({ name: 'always', title: 'Refund', confirm: true })
  @Tool({ name: 'never', confirm: false })
  @Tool({ name: 'slip', confirm: (() => undefined) as never })
  @Tool({ name: 'empty', confirm: '' })
  refund(request: RefundDto) {
    refund(request.amount);
    return 'refunded';
  }
}

const t = useApp({ providers: [Refunds] });
const amount = 500;

describe('@Tool({ confirm })', () => {
  it.each([
    ['text', 'Refund?'],
    ['typed', 'Refund 500?'],
    ['large', 'Refund 500?'],
    ['always', 'Run Refund with {"amount":500}?'],
  ])('%s asks %s before the method runs', async (name, message) => {
    const first = await callTool(t, name, { amount });
    expect(first.asked.confirm.message).toBe(message);
    expect(refund).not.toHaveBeenCalled();
    expect((await first.answer({ confirm: YES })).text).toBe('refunded');
    expect(refund.mock.calls).toEqual([[amount]]);
  });

  it.each(['never', 'large'])('%s does not ask where it is false', async (name) => {
    expect((await callTool(t, name, { amount: 5 })).text).toBe('refunded');
  });

  it.each([{ action: 'decline' }, { action: 'cancel' }, accept({ confirm: false })])(
    'does nothing after %j, even if the question is no longer needed',
    async (confirm) => {
      const turns = [await callTool(t, 'text', { amount }), await callTool(t, 'large', { amount })];
      threshold = 1000;
      for (const turn of turns) expect((await turn.answer({ confirm })).text).toContain('did not confirm');
      expect(refund).not.toHaveBeenCalled();
    },
  );

  it('comes after guards and validation', async () => {
    expect((await callTool(t, 'text', { amount }, { headers: { 'x-deny': '1' } })).status).toBe(403);
    expect(await callTool(t, 'text', { amount: 0 })).toMatchObject({
      result: { isError: true },
      text: expect.stringContaining('amount'),
    });
  });

  it.each(['slip', 'empty'])('%s fails closed for want of a message', async (name) => {
    expect((await callTool(t, name, { amount })).result.isError).toBe(true);
    expect(refund).not.toHaveBeenCalled();
  });

  it('18: never falls back to an argument', async () => {
    const options = { capabilities: {} };
    expect((await callTool(t, 'text', { amount }, options)).error.code).toBe(-32021);
    expect((await callTool(t, 'text', { amount, confirm: true }, options)).result.isError).toBe(true);
    expect(refund).not.toHaveBeenCalled();
  });
});
