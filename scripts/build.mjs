// Nest 11 is CommonJS and Nest 12 is ESM, and each one's jest loads only its own format, so both are published.
import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const tsc = createRequire(import.meta.url).resolve('typescript/bin/tsc');
const formats = [
  { outDir: 'dist/cjs', module: 'commonjs', type: 'commonjs' },
  { outDir: 'dist/esm', module: 'es2022', type: 'module' },
];

rmSync('dist', { recursive: true, force: true });
for (const { outDir, module, type } of formats) {
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.build.json', '--module', module, '--outDir', outDir], {
    stdio: 'inherit',
  });
  writeFileSync(`${outDir}/package.json`, `${JSON.stringify({ type })}\n`);
}
