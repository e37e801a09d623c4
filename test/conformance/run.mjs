// Runs the official suite against the fixture app. The suite's exit code overlooks warnings and
// unscored scenarios, so the verdict is taken from the checks that it writes.
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync } from 'node:fs';

const REVISIONS = ['2026-07-28', '2025-11-25'];
const SUITE = 'node_modules/@modelcontextprotocol/conformance/dist/index.js';

async function runRevision(url, revision) {
  const folder = `results/${revision}`;
  rmSync(folder, { recursive: true, force: true });
  const args = [SUITE, 'server', '--url', url, '--requirements', revision, '--output-dir', folder];
  await once(spawn(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] }), 'exit');
  return readdirSync(folder).map((run) => {
    const checks = JSON.parse(readFileSync(`${folder}/${run}/checks.json`, 'utf8'));
    const faults = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    return { name: run.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ''), checks, faults };
  });
}

function report(revision, scenarios) {
  let failed = 0;
  for (const { name, checks, faults } of scenarios) {
    const count = (wanted) => checks.filter(({ status }) => status === wanted).length;
    const verdict = faults.length === 0 ? 'pass' : 'FAIL';
    console.log(
      `${verdict} ${revision} ${name} (${count('SUCCESS')} checks passed, ${count('SKIPPED')} skipped)`,
    );
    if (verdict !== 'FAIL') continue;
    failed++;
    for (const { id, status, errorMessage } of faults) console.log(`  ${status} ${id}: ${errorMessage}`);
  }
  const passed = scenarios.filter(({ faults }) => faults.length === 0).length;
  console.log(`${revision}: ${passed} passed, ${failed} failed`);
  return passed > 0 && failed === 0;
}

if (parseInt(process.versions.node) < 22) throw new Error('The conformance suite needs Node 22 or later.');

const server = fork('test/conformance/main.ts', {
  execArgv: ['-r', './test/support/register.cjs'],
  env: { ...process.env, PORT: '0' },
  stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
});
try {
  const [url] = await once(server, 'message', { signal: AbortSignal.timeout(60_000) });
  for (const revision of REVISIONS) {
    if (!report(revision, await runRevision(url, revision))) process.exitCode = 1;
  }
} finally {
  server.kill();
}
