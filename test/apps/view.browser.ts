import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { JwtService } from '@nestjs/jwt';
import { buildSync } from 'esbuild';
import { type Browser, chromium } from 'playwright-core';
import { type Instance, startInstance } from '../support/instance.js';
import { until } from '../support/until.js';

const JWT_SECRET = 'known to this test only';
const ODD_SKU = '<img src="x" onerror="document.body.remove()">';
const SCREENSHOTS = join(__dirname, '../../results/apps');

function findChromium() {
  const search = 'command -v chromium || command -v chromium-browser || true';
  const path = process.env.CHROMIUM || execFileSync('sh', ['-c', search], { encoding: 'utf8' }).trim();
  if (!path) throw new Error('Chromium is not on the PATH. Install it, or name it in CHROMIUM.');
  return path;
}

describe("the sample's order view in Chromium", () => {
  let shop: Instance;
  let browser: Browser;
  let host: string;
  let errors: string[];

  beforeAll(async () => {
    // Playwright's own flags already turn off background networking, updates and sync.
    browser = await chromium.launch({
      executablePath: findChromium(),
      args: ['--disable-gpu', '--disable-quic'],
    });
    const entryPoints = [join(__dirname, 'host.mjs')];
    host = buildSync({ entryPoints, bundle: true, write: false }).outputFiles[0].text;
    const env = { JWT_SECRET, ODD_SKU, DATABASE_URL: '', REDIS_URL: '' };
    shop = await startInstance(join(__dirname, 'shop.fixture.ts'), env);
  });
  afterAll(() => Promise.all([browser?.close(), shop?.stop()]));
  beforeEach(() => void (errors = []));
  afterEach(() => expect(errors).toEqual([]));

  const tokenOf = (sub: string) => new JwtService({ secret: JWT_SECRET }).sign({ sub, role: 'customer' });

  async function ordersOf(customer: string): Promise<any> {
    const headers = { authorization: `Bearer ${tokenOf(customer)}` };
    return (await fetch(`${shop.origin}/orders`, { headers })).json();
  }

  async function show(customer: string, id: string, { mode = 'auto', theme = 'light' } = {}) {
    const page = await browser.newPage({ viewport: { width: 460, height: 230 }, deviceScaleFactor: 2 });
    page.on('pageerror', ({ message }) => errors.push(message));
    await page.goto(`${shop.origin}/host`);
    await page.addScriptTag({ content: host });
    const call = { name: 'orders_show', args: { id }, token: tokenOf(customer), mode, theme };
    const revision = await page.evaluate((given) => (window as any).showTool(given), call);
    return { page, revision, view: page.frameLocator('iframe') };
  }

  it.each([
    ['2026-07-28', 'customer-1', { mode: 'auto', theme: 'light' }, '2 × beans', '$48.00'],
    ['2025-11-25', 'customer-2', { mode: 'legacy', theme: 'dark' }, '1 × mug', '$12.00'],
  ])('shows an order and places it again, in a host of %s', async (era, customer, options, item, total) => {
    const [first] = await ordersOf(customer);
    const { page, revision, view } = await show(customer, first.id, options);
    expect(revision).toBe(era);
    await view.getByText(`Order ${first.id.slice(0, 8)} · placed`).waitFor();
    expect(await view.getByRole('listitem').allTextContents()).toEqual([item]);
    expect(await view.locator('#total').textContent()).toBe(`Total: ${total}`);

    await view.getByRole('button', { name: 'Order again' }).click();
    await view.getByText('This is your new order.').waitFor();
    const [second, ...older] = await ordersOf(customer);
    expect(older).toEqual([first]);
    expect(second).toEqual({ ...first, id: expect.any(String) });
    expect(await view.getByRole('heading').textContent()).toContain(second.id.slice(0, 8));

    // Not waitForFunction: it polls with eval, which the view's policy forbids.
    await until(() => page.frames()[1].evaluate('innerHeight === document.body.offsetHeight'));
    await page.screenshot({ path: join(SCREENSHOTS, `order-${options.theme}.png`) });
    expect(await page.evaluate('bridge.teardownResource({})')).toEqual({});
  });

  it("shows markup in an order, and in the shop's error, as text", async () => {
    const [order] = await ordersOf('prankster');
    const { view } = await show('prankster', order.id);
    await view.getByRole('button').click();
    await view.getByText('no product with the SKU').waitFor();
    expect(await view.getByRole('listitem').textContent()).toBe(`1 × ${ODD_SKU}`);
    expect(await view.getByRole('status').textContent()).toContain('<img src=');
    expect(await view.locator('img').count()).toBe(0);
    expect(await ordersOf('prankster')).toEqual([order]);
  });

  it("shows nothing of another customer's order", async () => {
    const [{ id }] = await ordersOf('customer-1');
    const { view } = await show('customer-2', id);
    await view.getByText(`There is no order ${id}.`).waitFor();
    expect(await view.locator('main').isVisible()).toBe(false);
  });

  it('runs in a sandbox, under a policy that allows no connection', async () => {
    const [{ id }] = await ordersOf('customer-1');
    const frame = (await show('customer-1', id)).page.frames()[1];
    expect(await frame.evaluate('origin')).toBe('null');
    const blockedBy = await frame.evaluate(`new Promise((resolve) => {
      addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
      fetch('${shop.origin}/health', { mode: 'no-cors' }).then(() => resolve('nothing'), () => {});
    })`);
    expect(blockedBy).toBe('connect-src');
  });
});
