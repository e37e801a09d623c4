import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { McpRedisModule } from 'nest-mcp-kit/redis';
import { type Adapter, startApp } from '../support/app.js';

// It never calls process.exit(), so an open handle keeps it alive.
void startApp({
  adapter: process.env.ADAPTER as Adapter,
  forceCloseConnections: false,
  mcp: { secret: randomUUID() },
  imports: [McpRedisModule.forRoot({ url: process.env.REDIS_URL })],
}).then(({ url, close }) => {
  process.once('SIGTERM', () => void close());
  process.send!(url);
});
