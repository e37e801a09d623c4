import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';

// What main.ts prints, and the demo's exit status, show only in real processes.
const fromSource = (file) => ['-r', require.resolve('../test/support/register.cjs'), require.resolve(file)];
const env = {
  ...process.env,
  PORT: '0',
  HOST: '',
  DATABASE_URL: '',
  REDIS_URL: '',
  JWT_SECRET: 'known to this test only',
};

describe('the sample shop as a process', () => {
  let shop;
  let exited;
  let printed;

  const runDemo = (overrides) =>
    promisify(execFile)(process.execPath, fromSource('./demo/main.ts'), {
      env: { ...env, MCP_URL: printed.url, ...overrides },
    });

  beforeAll(async () => {
    shop = spawn(process.execPath, fromSource('./main.ts'), { env, stdio: ['ignore', 'pipe', 'inherit'] });
    exited = once(shop, 'exit');
    let output = '';
    const configuration = await new Promise<string>((resolve, reject) => {
      shop.stdout.on('data', (chunk) => {
        const json = /^{$.*^}$/ms.exec((output += chunk));
        if (json) resolve(json[0]);
      });
      exited.then(() => reject(new Error(`The shop exited:\n${output}`)));
    });
    printed = JSON.parse(configuration).mcpServers.shop;
  });

  afterAll(async () => {
    shop.kill();
    await exited;
  });

  it("prints a loopback URL and a token that shows one customer's orders", async () => {
    expect(printed.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    const response = await fetch(new URL('/orders', printed.url), { headers: printed.headers });
    expect(await response.json()).toEqual([expect.objectContaining({ customerId: 'customer-1' })]);
  });

  it('passes the demo', async () => {
    expect((await runDemo({})).stdout).toMatch(/All \d+ steps passed/);
  });

  it('fails the demo when the shop refuses its tokens', async () => {
    await expect(runDemo({ JWT_SECRET: 'another secret' })).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/401|unauthorized/i),
    });
  });
});
