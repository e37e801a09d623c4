import { type ExecutionContext, Injectable, UseGuards } from '@nestjs/common';
import {
  Arg,
  ElicitContext,
  type McpModuleOptions,
  MemoryRequestStateStore,
  Prompt,
  RequestStateStore,
  Resource,
  Tool,
} from 'nest-mcp-kit';
import { ownerOf } from '../../lib/sealing/owner.js';
import { Sealer } from '../../lib/sealing/sealer.js';
import { useApp } from '../protocol/fixture.js';
import { bootError, startApp } from '../support/app.js';
import { begin, callTool, type Turn, YES } from './dialogue.js';

const [OLD, NEW] = ['o'.repeat(32), 'n'.repeat(32)];
const entered = jest.fn();
const annotations = { readOnlyHint: true };
const as = (user: object) => ({ headers: { 'x-user': JSON.stringify(user) } });
afterEach(() => void (jest.restoreAllMocks(), entered.mockClear()));

class UserGuard {
  canActivate(context: ExecutionContext) {
    const request = context.switchToHttp().getRequest();
    request.user = JSON.parse(request.headers['x-user'] ?? '{"sub":"ann"}');
    return !request.user.banned;
  }
}

@Injectable()
@UseGuards(UserGuard)
class Desk {
  @Tool({ name: 'pay' })
  @Tool({ name: 'peek', annotations })
  @Tool({ name: 'put', annotations: { idempotentHint: true } })
  @Prompt({ name: 'pay' })
  async pay(
    ctx: ElicitContext,
    @Arg('to', { optional: true }) to: string,
    @Arg('note', { optional: true }) _note: string,
  ) {
    entered();
    await ctx.memo('pin', () => 'hidden-pin');
    return (await ctx.confirm('ok', 'Sure?')) ? `paid ${to}` : 'no';
  }

  @Resource('files://{id}', { cache: { ttlMs: 60_000, cacheScope: 'public' } })
  async file(@Arg('id') id: string, ctx: ElicitContext) {
    return id === 'open' || (await ctx.confirm('ok', 'Sure?')) ? id : 'no';
  }

  @Tool({ name: 'endless', annotations })
  async endless(ctx: ElicitContext) {
    for (let index = 0; ; index++) await ctx.confirm(`q${index}`, 'More?');
  }

  @Tool({ name: 'hoard' })
  hoard(ctx: ElicitContext) {
    return ctx.memo('catalogue', () => 'x'.repeat(3000));
  }
}

const useDesk = (mcp: Partial<McpModuleOptions>) => useApp({ providers: [Desk], mcp });
const t = useDesk({
  secret: OLD,
  limits: { stateBytes: 4000, rounds: 4, roundMs: 60_000, chainMs: 100_000 },
});
const refused = ({ error }: Turn, message = 'Invalid requestState') =>
  expect(error).toMatchObject({ code: -32602, message: expect.stringContaining(message) });
const moved = (turn: Turn, { wire }: typeof t, name = 'peek') =>
  begin(wire, 'tools/call', {
    name,
    arguments: {},
    requestState: turn.result.requestState,
    inputResponses: { ok: YES },
  });

describe('sealed state', () => {
  it('1: refuses altered state before the handler runs', async () => {
    const first = await callTool(t, 'pay');
    const state: string = first.result.requestState;
    const flip = (at: number) => state.slice(0, at) + (state[at] === 'a' ? 'b' : 'a') + state.slice(at + 1);
    const altered = [0, 1, 5, 60, state.length - 1].map(flip);
    for (const requestState of [...altered, state.slice(0, -16), `${state}=`, `${state} `, ''])
      refused(await first.answer({ ok: YES }, { requestState }));
    refused(await first.answer({ ok: YES }, { requestState: 5 }), 'must be a string');
    expect(entered).toHaveBeenCalledTimes(1);
    expect((await first.answer({ ok: YES })).text).toContain('paid');
  });

  it('1: is unreadable', async () => {
    const state: string = (await callTool(t, 'pay')).result.requestState;
    for (let offset = 0; offset < 44; offset++)
      expect(state + Buffer.from(state.slice(offset), 'base64url').toString()).not.toMatch(
        /hidden-pin|expiresAt/,
      );
  });

  it('2: is bound to method, handler, arguments and URI', async () => {
    const first = await callTool(t, 'pay', { to: 'bob' });
    const { requestState } = first.result;
    refused(await first.answer({ ok: YES }, { arguments: { to: 'eve' } }));
    refused(await first.answer({ ok: YES }, { name: 'peek' }));
    refused(await begin(t.wire, 'prompts/get', { name: 'pay', arguments: { to: 'bob' }, requestState }));
    const read = await begin(t.wire, 'resources/read', { uri: 'files://a' });
    refused(await read.answer({ ok: YES }, { uri: 'files://b' }));
  });

  it('2: is bound to the principal, and passes reordered keys and a refreshed token', async () => {
    const first = await callTool(t, 'pay', { to: 'bob', note: 'x' }, as({ sub: 'ann', tenant: 1, exp: 1 }));
    refused(await first.answer({ ok: YES }, {}, as({ sub: 'eve', tenant: 1 })));
    refused(await first.answer({ ok: YES }, {}, as({ sub: 'ann', tenant: 2 })));
    const reordered = { arguments: { note: 'x', to: 'bob' } };
    expect((await first.answer({ ok: YES }, reordered, as({ exp: 2, tenant: 1, sub: 'ann' }))).text).toBe(
      'paid bob',
    );
  });

  it('2: tells apart callers that have no id, or that the principal option fails to name', () => {
    const owner = (user: unknown, options = {}, headers = {}) =>
      ownerOf({ user, headers }, { options } as any);
    const unnamed = { principal: () => undefined };
    expect(owner({ sub: 'ann' }, unnamed)).not.toBe(owner({ sub: 'eve' }, unnamed));
    expect(owner({ a: 1, b: 2, exp: 1 })).toBe(owner({ exp: 2, b: 2, a: 1 }));
    expect(owner(undefined, {}, { 'x-api-key': 'a' })).not.toBe(owner(undefined, {}, { 'x-api-key': 'b' }));
  });

  it('3: runs guards every round, also before a recorded response', async () => {
    const banned = as({ sub: 'ann', banned: true });
    const first = await callTool(t, 'pay', { to: 'bob' });
    expect((await first.answer({ ok: YES }, {}, banned)).status).toBe(403);
    expect((await first.answer({ ok: YES })).text).toBe('paid bob');
    expect(await first.answer({ ok: YES }, {}, banned)).toMatchObject({ status: 403, result: undefined });
    expect((await first.answer({ ok: YES })).text).toBe('paid bob');
    expect(entered).toHaveBeenCalledTimes(2);
  });

  it('5: expires a round, and a chain at its maximum age', async () => {
    const start = Date.now();
    const clock = jest.spyOn(Date, 'now').mockReturnValue(start);
    const first = await callTool(t, 'endless');
    clock.mockReturnValue(start + 55_000);
    const second = await first.answer({ q0: YES });
    expect(second.asked).toHaveProperty('q1');
    clock.mockReturnValue(start + 60_001);
    refused(await first.answer({ q0: YES }), 'expired');
    clock.mockReturnValue(start + 100_001);
    refused(await second.answer({ q1: YES }), 'expired');
  });

  it('5: never runs again when the clock jumps', async () => {
    const start = Date.now();
    const first = await callTool(t, 'pay', { to: 'bob' });
    await first.answer({ ok: YES });
    const clock = jest.spyOn(Date, 'now').mockReturnValue(start + 86_400_000);
    refused(await first.answer({ ok: YES }), 'expired');
    clock.mockReturnValue(start - 86_400_000);
    expect((await first.answer({ ok: YES })).text).toBe('paid bob');
    expect(entered).toHaveBeenCalledTimes(2);
  });

  it('5: caps the rounds', async () => {
    let turn = await callTool(t, 'endless');
    for (let index = 0; index < 4; index++) turn = await turn.answer({ [`q${index}`]: YES });
    expect(turn.text).toContain('after 4 rounds');
  });

  it('6: refuses oversize state before decoding it', async () => {
    const first = await callTool(t, 'peek');
    const open = jest.spyOn(t.app.get(Sealer), 'open');
    refused(await first.answer({}, { requestState: 'v1.'.padEnd(4001, 'A') }), 'at most 4000');
    expect(open).not.toHaveBeenCalled();
  });

  it('6: fails an oversize memo at that call, naming its key', async () => {
    expect((await callTool(t, 'hoard')).result.isError).toBe(true);
    expect(t.logs.at(-1)).toContain('memo("catalogue") takes');
  });
});

describe('secrets', () => {
  const learning = useDesk({ secret: [OLD, NEW] });
  const rotated = useDesk({ secret: [NEW, OLD] });
  const renamed = useDesk({ secret: OLD, name: 'other' });
  const bare = useDesk({});

  it('2: binds state to the server name', async () =>
    refused(await moved(await callTool(t, 'peek'), renamed)));

  it('4: rotates across a mixed fleet', async () => {
    for (const [from, to] of [
      [t, learning],
      [learning, t],
      [learning, rotated],
      [rotated, learning],
    ])
      expect((await moved(await callTool(from!, 'peek'), to!)).text).toContain('paid');
    refused(await moved(await callTool(rotated, 'peek'), t));
  });

  it.each([['short'], [''], [[]], [[OLD, 'short']]])(
    '4: stops the boot for the secret %j',
    async (secret) => {
      expect(await bootError({ mcp: { secret } })).toContain('"secret" is too short');
    },
  );

  it('4: stops the boot for a shared store with no secret', async () => {
    const store = { provide: RequestStateStore, useValue: { shared: true } };
    expect(await bootError({ providers: [store] })).toContain('the store is shared but "secret" is not set');
  });

  it('4: with neither, uses a key of its own and says so in one line', async () => {
    const lines = ({ logs }: typeof t) => logs.filter((line) => line.includes('No "secret"'));
    expect([lines(bare).length, lines(t).length]).toEqual([1, 0]);
    const other = await startApp({ providers: [Desk] });
    const turn = await moved(await callTool(bare, 'peek'), other).finally(other.close);
    refused(turn, 'need the same "secret"');
  });

  it('refuses a write whose record is in another process, naming the cure', async () => {
    refused(await moved(await callTool(t, 'pay'), learning, 'pay'), 'McpRedisModule');
  });
});

describe('where repeating is harmless', () => {
  it.each([
    ['tools/call', { name: 'peek' }, false],
    ['tools/call', { name: 'put' }, false],
    ['prompts/get', { name: 'pay' }, false],
    ['resources/read', { uri: 'files://a' }, false],
    ['tools/call', { name: 'pay' }, true],
  ])('%s %j touches the store: %s', async (method, params, touches) => {
    const spies = (['claim', 'write', 'abandon'] as const).map((name) =>
      jest.spyOn(MemoryRequestStateStore.prototype, name),
    );
    const first = await begin(t.wire, method, params);
    expect(first.result.resultType).toBe('input_required');
    expect(JSON.stringify((await first.answer({ ok: YES })).result)).toMatch(/paid|"text":"a"/);
    expect(spies.some((spy) => spy.mock.calls.length > 0)).toBe(touches);
  });

  it('never lets a result that rests on an answer be cached', async () => {
    const read = (uri: string) => begin(t.wire, 'resources/read', { uri });
    expect((await read('files://open')).result).toMatchObject({ ttlMs: 60_000, cacheScope: 'public' });
    const first = await read('files://a');
    expect(first.result).not.toHaveProperty('ttlMs');
    expect((await first.answer({ ok: YES })).result).toMatchObject({ ttlMs: 0, cacheScope: 'private' });
    const prompt = await begin(t.wire, 'prompts/get', { name: 'pay' });
    expect((await prompt.answer({ ok: YES })).result).not.toHaveProperty('ttlMs');
  });
});
