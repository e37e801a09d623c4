// Prints how long the costliest requests hold the event loop. Arguments: words that select cases.
import { setTimeout } from 'node:timers/promises';
import { DEFAULT_LIMITS } from '../../lib/config/limits.js';
import { startInstance } from '../support/instance.js';

const N = DEFAULT_LIMITS.keys - 100;
const BYTES = DEFAULT_LIMITS.bodyBytes - 2000;
const list = (length: number, item: (n: number) => unknown) => Array.from({ length }, (_, n) => item(n));
const keyed = (length: number, key: (n: number) => string, value: unknown = 0) =>
  Object.fromEntries(list(length, (n) => [key(n), value]) as [string, unknown][]);
const nest = (levels: number, wrap: (inner: unknown) => unknown, core: unknown) =>
  list(levels, () => 0).reduce(wrap, core);
const long = (n: number) => String(n).padStart(16_400, 'k');

const CASES: Record<string, () => object> = {
  'unknown keys': () => keyed(N, (n) => `unknown${n}`),
  'unknown keys in items': () => ({ lines: list(N / 3, (n) => ({ n, [`k${n}`]: 0 })) }),
  'one huge key': () => keyed(1, () => 'k'.repeat(BYTES)),
  'long keys': () => ({ free: keyed(250, long) }),
  'free keys': () => ({ free: keyed(N, (n) => `k${(n * 7919) % N}`) }),
  'free objects': () => ({ free: { a: list(N / 2, (n) => ({ [`k${n}`]: 0 })) } }),
  'unique numbers': () => ({ ids: list(N, (n) => n + 0.5) }),
  'unique strings': () => ({ tags: list(N, (n) => `tag-${n}`) }),
  'unique long strings': () => ({ tags: list(250, long) }),
  'unique objects': () => ({ lines: list(N / 2, (n) => ({ n })) }),
  'unique at each level': () => ({
    tree: nest(29, (tree) => ({ children: [tree, {}] }), { ids: list(N - 200, (n) => n) }),
  }),
  'empty rows': () => ({ rows: list(N, () => ({})) }),
  'some empty rows': () => ({ rows: list(1990, () => ({})) }),
  'wrong items': () => ({ lines: list(N, () => ({})) }),
  'custom rule': () => ({ even: list(N, () => 2) }),
  'failing custom rule': () => ({ even: list(N, () => 1) }),
  'async rule': () => ({ later: list(N, () => 1) }),
  emails: () => ({ emails: list(N, (n) => `a${n}@b.co`) }),
  urls: () => ({ urls: list(N, (n) => `http://a${n}.co`) }),
  'long email': () => ({ emails: ['a.'.repeat(BYTES / 2)] }),
  'long pattern input': () => ({ slug: `${'a-'.repeat(BYTES / 2)}!` }),
  'long astral text': () => ({ short: '🙂'.repeat(BYTES / 4) }),
  'text: numbers': () => ({ ids: list(N, String) }),
  'text: not JSON': () => ({ ids: list(N, () => 'x') }),
  'text: broken JSON': () => ({ lines: list(N, () => '{x}') }),
  'text: objects': () => ({ lines: list(N / 2, (n) => `{"n":${n}}`) }),
  'text: a list': () => ({ ids: JSON.stringify(list(N, (n) => n + 0.5)) }),
  'text: too many numbers': () => ({ ids: JSON.stringify(list(BYTES / 2, () => 1)) }),
  'text: too many rows': () => ({ rows: JSON.stringify(list(BYTES / 3, () => ({}))) }),
  'text: many lists': () => ({
    tree: { children: list(13, () => JSON.stringify({ children: list(1e5, () => ({})) })) },
  }),
  'text: too deep': () => ({ ids: '['.repeat(BYTES / 2) + ']'.repeat(BYTES / 2) }),
  'text: in text': () => ({
    tree: nest(14, (tree) => JSON.stringify({ children: [tree] }), { ids: list(N - 200, (n) => n) }),
  }),
  'past the limit of keys': () => ({ free: keyed(N + 49_000, (n) => `k${n.toString(36)}`) }),
  'past the limit of items': () => ({ rows: list(BYTES / 3, () => ({})) }),
};

async function main(words: string[]) {
  const start = () =>
    startInstance(require.resolve('./server.main.ts'), {
      NODE_OPTIONS: '--max-old-space-size=256 --v8-pool-size=1',
    });
  let server = await start();
  const stall = async () => (await fetch(`${server.origin}/stall`)).text();
  const capabilities = { elicitation: { form: {} }, extensions: { 'io.modelcontextprotocol/tasks': {} } };
  const measure = async (method: string, params: object, headers = {}) => {
    try {
      await stall();
      const { status, result, error, text } = await server.wire.send(method, params, {
        capabilities,
        headers,
      });
      await setTimeout(20);
      return `${await stall()} ms ${text?.includes('Internal') ? 'FAILED' : result?.isError ? 'invalid' : (error?.code ?? status)}`;
    } catch {
      await server.kill();
      server = await start();
      return 'CRASHED';
    }
  };
  const wanted = (name: string) => !words.length || words.some((word) => name.includes(word));
  for (const [name, build] of Object.entries(CASES).filter(([name]) => wanted(name))) {
    const [args, cells] = [build(), []];
    const tools = ['dto', 'zod', 'raw', ...(/free|unique objects/.test(name) ? ['confirmed', 'queued'] : [])];
    for (const tool of tools)
      cells.push(`${tool} ${await measure('tools/call', { name: tool, arguments: args })}`);
    console.log(name.padEnd(26), cells.map((cell) => cell.padEnd(22)).join(''));
  }
  for (const part of wanted('URI') ? ['-', '-./', '/raw', 'a-b.c/d/raw?q=&', ','] : []) {
    const uri = `files://${part.repeat(8000 / part.length)}`;
    console.log(`URI of ${part}`.padEnd(26), await measure('resources/read', { uri }));
  }
  for (const name of wanted('header') ? ['origin', 'content-type', 'mcp-name', 'mcp-session-id'] : [])
    console.log(
      `header ${name}`.padEnd(26),
      await measure('tools/call', { name: 'dto' }, { [name]: `=?base64?${'1 '.repeat(7500)}?=` }),
    );
  await server.kill();
}

void main(process.argv.slice(2));
