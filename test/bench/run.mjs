// Installs and compiles the benchmark, then runs src/main.ts. docs/performance.md lists the flags.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { transformFileSync } from '@swc/core';
import swcOptions from '../support/swc-options.cjs';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
const compiled = path.resolve('node_modules/.cache/bench');

function npm(...args) {
  execFileSync('npm', [...args, '--loglevel=error', '--no-audit', '--no-fund'], { stdio: ['ignore', 2, 2] });
}

function installPeers() {
  const lock = readFileSync('package-lock.json', 'utf8');
  const installedLock = 'node_modules/.bench-lock.json';
  if (existsSync(installedLock) && readFileSync(installedLock, 'utf8') === lock) return;
  npm('ci', '--ignore-scripts');
  writeFileSync(installedLock, lock);
}

// A link would make the library load the checkout's Nest and class-validator; a tarball shares the ones here.
function installLibrary() {
  const { name, version } = JSON.parse(readFileSync('../../package.json', 'utf8'));
  const tarball = `./${name}-${version}.tgz`;
  npm('pack', '../..');
  rmSync(`node_modules/${name}`, { recursive: true, force: true });
  npm('install', '--no-save', '--ignore-scripts', '--prefer-offline', tarball);
  rmSync(tarball);
}

// Ahead of time, so that no compiler sits in the memory of a measured process.
function compile() {
  rmSync(compiled, { recursive: true, force: true });
  for (const file of readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'))) {
    const target = path.join(compiled, file.replace(/\.ts$/, '.js'));
    const options = { ...swcOptions, sourceMaps: false, module: { type: 'es6' } };
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, transformFileSync(path.join('src', file), options).code);
  }
  writeFileSync(path.join(compiled, 'package.json'), '{ "type": "module" }');
}

try {
  installPeers();
  compile();
  const { main } = await import(pathToFileURL(path.join(compiled, 'main.js')));
  await main(process.argv.slice(2), installLibrary);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
