import { JwtService } from '@nestjs/jwt';
import { VERSION } from '../support/wire.js';
import { ERAS, textOf, useChildren } from './child.js';

const start = useChildren();
const jwtSecret = 'a secret for tests';

describe.each(ERAS)('guards on stdio in %s', (era) => {
  it('runs Passport, the throttler and a method guard on the configured headers', async () => {
    const token = new JwtService({ secret: jwtSecret }).sign({ sub: '7', role: 'clerk' });
    const child = start(era, { jwtSecret, headers: { Authorization: `Bearer ${token}` } });
    expect(JSON.parse(textOf(await child.call('whoami')))).toEqual({ sub: '7', role: 'clerk' });
    expect((await child.call('audit')).error.message).toMatch(/Forbidden/);
    expect([textOf(await child.call('scarce')), textOf(await child.call('scarce'))]).toEqual(['ok', 'ok']);
    expect((await child.call('scarce')).error.message).toMatch(/Too Many Requests/);
    expect(child.stderr).toContain('Guards on every request: JwtGuard, ThrottlerGuard.');
  });

  it('does not take a principal for a token', async () => {
    const child = start(era, { jwtSecret, principal: 'root' });
    expect((await child.call('whoami')).error.message).toBe('Unauthorized');
    expect((await child.send('tools/list')).error.message).toBe('Unauthorized');
  });
});

it("applies what setup adds in Nest's order, even if a hook boots the server early", async () => {
  const principal = { id: 'ann', role: 'admin' };
  const child = start(VERSION, { guarded: true, logger: false, principal, headers: { 'X-Team': 'red' } });
  expect(textOf(await child.call('audit'))).toBe('audited');
  expect(JSON.parse(textOf(await child.call('whoami')))).toEqual({
    ...principal,
    passed: ['app red', 'setup red', 'module red'],
  });
  expect((await child.call('scarce')).error.message).toMatch(/Forbidden/);
  expect(textOf(await child.call('echo', { text: 'raw' }))).toBe('piped and intercepted');
  expect(child.stderr).toContain('Middleware does not run, including that of EagerModule.');
});

it('refuses a 2025-era client with legacy: false', async () => {
  expect((await start('2025-11-25', { legacy: false }).answer(1)).error.code).toBe(-32022);
});
