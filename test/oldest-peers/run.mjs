// Runs jest against the oldest version of every peer that package.json allows, in a copy outside the checkout.
// Arguments go to jest. With KEEP=1 the copy stays, to run single files in.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

const root = join(import.meta.dirname, '../..');
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const manifest = manifestIn(root);

const oldest = Object.fromEntries(
  Object.entries(manifest.peerDependencies).map(([name, range]) => [name, /\d+\.\d+\.\d+/.exec(range)[0]]),
);
const nest = oldest['@nestjs/core'];
// What an app on that Nest has beside it.
const companions = {
  '@nestjs/platform-express': nest,
  '@nestjs/platform-fastify': nest,
  '@nestjs/testing': nest,
  '@nestjs/jwt': '11.0.0',
  '@nestjs/mapped-types': '2.1.0',
  '@nestjs/passport': '11.0.5',
  '@nestjs/swagger': '11.2.0',
};

const copy = mkdtempSync(join(tmpdir(), 'nest-mcp-kit-oldest-'));
try {
  // Under root, some tests run programs as another user.
  chmodSync(copy, 0o755);
  const generated = ['.git', 'node_modules', 'dist', 'build', 'results'];
  cpSync(root, copy, {
    recursive: true,
    filter: (path) => path === root || !generated.includes(basename(path)),
  });
  const devDependencies = { ...manifest.devDependencies, ...oldest, ...companions };
  writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, devDependencies }));
  // The lockfile still pins everything else. npm would hold its newer Nest packages against the older ones.
  const flags = ['--legacy-peer-deps', '--ignore-scripts', '--prefer-offline', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags], { cwd: copy, stdio: 'inherit' });
  for (const [name, version] of Object.entries(oldest)) {
    assert.equal(manifestIn(join(copy, 'node_modules', name)).version, version, name);
  }
  console.log(`Testing in ${copy} on Node ${process.versions.node} with`, oldest);
  const jest = spawnSync('npm', ['test', '--', ...process.argv.slice(2)], { cwd: copy, stdio: 'inherit' });
  process.exitCode = jest.status ?? 1;
} finally {
  if (!process.env.KEEP) rmSync(copy, { recursive: true, force: true });
}
