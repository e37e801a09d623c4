// Installs the package into apps outside the checkout, as its users do. Each loads every entry point, and has a tool called.
import assert from 'node:assert/strict';
import { execFile, fork } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';

const root = join(import.meta.dirname, '../..');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'nest-mcp-kit-'));

const run = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd });

async function pack() {
  await run(root, 'npm', 'pack', '--pack-destination', scratch);
  return join(scratch, `${manifest.name}-${manifest.version}.tgz`);
}

/** Commits the working tree to a scratch repository, so that uncommitted changes are checked too. */
async function gitUrl() {
  const repository = join(scratch, 'repository.git');
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
  const options = [`--git-dir=${repository}`, '--work-tree=.', ...settings.flatMap((pair) => ['-c', pair])];
  await run(scratch, 'git', 'init', '--bare', repository);
  await run(root, 'git', ...options, 'add', '.');
  await run(root, 'git', ...options, 'commit', '--message=Snapshot');
  return `git+${pathToFileURL(repository)}`;
}

async function callTool(app) {
  const server = fork('dist/main.js', { cwd: app });
  const client = new Client({ name: 'check', version: '1.0.0' }, { versionNegotiation: { mode: 'auto' } });
  try {
    const origin = await new Promise((resolve, reject) => {
      server.once('message', resolve);
      server.once('exit', (code) => reject(new Error(`The app exited with status ${code}.`)));
    });
    await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', origin)));
    const valid = await client.callTool({ name: 'math_add', arguments: { a: 2, b: 3 } });
    assert.deepEqual(valid.structuredContent, { sum: 5 });
    const invalid = await client.callTool({ name: 'math_add', arguments: { a: 2.5, b: 0.5 } });
    assert.equal(invalid.isError, true);
  } finally {
    server.kill();
    await client.close();
  }
}

async function checkApp(host, source) {
  const app = mkdtempSync(join(scratch, `${host}-`));
  for (const folder of ['app', host]) cpSync(join(import.meta.dirname, folder), app, { recursive: true });
  await run(app, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source);
  for (const peer of Object.keys(manifest.peerDependenciesMeta ?? {})) {
    assert.ok(!existsSync(join(app, 'node_modules', peer)), `The optional peer ${peer} was installed.`);
  }
  for (const format of ['import', 'require'])
    await run(app, 'node', 'checks.mjs', format, join(root, 'node_modules/ioredis'));
  await run(app, 'npm', 'run', 'build');
  await callTool(app);
  await run(app, 'npm', 'run', 'test', '--if-present');
}

async function check(title, work) {
  try {
    await work();
    console.log(`ok      ${title}`);
  } catch (error) {
    console.error(`FAILED  ${title}\n${error.stack}\n${error.stdout ?? ''}`);
    process.exitCode = 1;
  }
}

try {
  const tarball = pack();
  await Promise.all([
    check('publint', async () => run(root, 'npx', '--no', '--', 'publint', '--strict', await tarball)),
    check('attw', async () => run(root, 'npx', '--no', '--', 'attw', await tarball)),
    check('Nest 11.1.6, CommonJS and jest, from the tarball', async () => checkApp('nest11', await tarball)),
    check('Nest 12, ESM, from the tarball', async () => checkApp('nest12', await tarball)),
    // One app is enough here: npm builds and packs a git dependency, then installs that tarball.
    check('Nest 12, ESM, from a git URL', async () => checkApp('nest12', await gitUrl())),
  ]);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
