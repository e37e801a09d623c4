import { Injectable } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import * as peer from '@rekog/mcp-nest';
import { Tool } from 'nest-mcp-kit';
import { compact, ibanRemainder, PayoutDto, payoutSchema } from '../catalogue/payout.js';
import { textResult } from '../catalogue/tools.js';
import { floorOf } from '../servers/floor.js';
import { verifyCall } from '../verify-call.js';
import { compare } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';

const tool = { name: 'schedule_payout', description: 'Schedule a batch of payments' };

function schedule({ notify, currency, executeAt, payments }: PayoutDto) {
  return { notify, currency, year: executeAt.getUTCFullYear(), last: payments.at(-1) };
}
const call = (payout: PayoutDto) => textResult(schedule(payout));

@Injectable()
class KitService {
  @Tool(tool)
  schedule(payout: PayoutDto) {
    return schedule(payout);
  }
}

@peer.McpController()
class PeerController {
  @peer.Tool({ ...tool, parameters: payoutSchema })
  schedule(@Payload() payout: any) {
    return call(payout);
  }
}

const transformByHand = ({ notify, currency, executeAt, total, payments }: any) => ({
  notify: notify.trim().toLowerCase(),
  currency: currency.toUpperCase(),
  executeAt: new Date(executeAt),
  total,
  payments: payments.map(({ iban, payee, amount }) => ({ iban: compact(iban), payee: payee.trim(), amount })),
});

const payments = Array.from({ length: 20 }, (_, index) => {
  const account = `1234567805320130${10 + index}`;
  const check = `${98 - ibanRemainder(`DE00${account}`)}`.padStart(2, '0');
  return { iban: `de${check}${account}`.replace(/.{4}/g, '$& '), payee: ` Supplier ${index} `, amount: 12.5 };
});
const last = payments.at(-1);

export default {
  description: 'a batch of 20 payments, with custom rules and transforms',
  ...compare({
    kit: { providers: [KitService] },
    mcpNest: { controllers: [PeerController] },
    sdk: { tools: { [tool.name]: { schema: payoutSchema, call } } },
    floor: floorOf((params) => call(transformByHand(params.arguments))),
  }),
  verify: (server) =>
    verifyCall(server, {
      name: tool.name,
      input: {
        notify: ' Payouts@Example.com',
        currency: 'eur',
        executeAt: '2030-03-01T09:00:00Z',
        total: 250,
        payments,
      },
      output: {
        notify: 'payouts@example.com',
        currency: 'EUR',
        year: 2030,
        last: { iban: compact(last.iban), payee: 'Supplier 19', amount: 12.5 },
      },
      violations: [
        { notify: 'nobody' },
        { currency: 'usd' },
        { executeAt: 'soon' },
        { total: 251 },
        ...[{ iban: last.iban.replace('1234', '1243') }, { payee: '  ' }].map((change) => ({
          payments: payments.with(-1, { ...last, ...change }),
        })),
      ],
    }),
} satisfies WorkloadDefinition;
