import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

it('reports the faults of a page by line', () => {
  const page = 'test/docs/faulty.md';
  const { status, stderr } = spawnSync('node', [join(__dirname, 'run.mjs'), page], { encoding: 'utf8' });
  expect(stderr.split('\n').filter((line) => line.startsWith(page))).toEqual([
    expect.stringContaining(`${page}:10: Argument of type '{ description: number; }'`),
    `${page}:16: Parameter 'value' implicitly has an 'any' type.`,
    `${page}:17: Cannot find name 'options'. Did you mean 'Option'?`,
    `${page}:3: test/docs/missing.md does not exist.`,
    `${page}:3: ${page} has no heading #nowhere.`,
    `${page}:22: README.md has no heading #nowhere.`,
  ]);
  expect(status).toBe(1);
});
