import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startCluster } from './cluster.js';
import { replayDockerfile } from './replay.js';

describe("what the sample's Dockerfile builds", () => {
  let scratch;
  let image;
  let cluster;

  beforeAll(async () => {
    scratch = mkdtempSync(join(tmpdir(), 'mcp-image-'));
    image = await replayDockerfile(scratch);
    cluster = await startCluster(image);
  }, 600_000);

  afterAll(async () => {
    await cluster?.stop();
    rmSync(scratch, { recursive: true, force: true });
  });

  it('passes the demo as a cluster, and logs no token', async () => {
    expect((await cluster.runDemo()).size).toBe(3);
    expect(cluster.shops[0].output()).not.toMatch(/eyJ/);
  });

  it('names a user other than root, and holds no compiler', () => {
    expect(image.user).toBe('node');
    expect(existsSync(join(image.cwd, 'node_modules/typescript'))).toBe(false);
  });

  it('has a health check that fails once the shop is gone', async () => {
    const [shop] = cluster.shops;
    const check = () => spawnSync(image.healthCheck, { shell: true, env: shop.env }).status;
    expect(check()).toBe(0);
    await shop.end('SIGTERM');
    expect(check()).toBe(1);
  });
});
