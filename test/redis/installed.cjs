const { spawnSync } = require('node:child_process');

/** Jest's global setup: looks for redis-server once, for `describeRedis` in every worker. */
module.exports = () => {
  if (!spawnSync('redis-server', ['--version']).error) return;
  const cure = 'Install it with "apt-get install redis-server" or "brew install redis".';
  if (process.env.CI === 'true') throw new Error(`The Redis suites need redis-server. ${cure}`);
  process.env.SKIP_REDIS_SUITES = 'true';
  console.warn(`Skipping the Redis suites: redis-server is missing. ${cure}`);
};
