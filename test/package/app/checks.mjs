// Runs in an installed app, which has no optional peer. Usage: node checks.mjs import|require <path of an ioredis>
import 'reflect-metadata';
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

const [format, ioredis] = process.argv.slice(2);
const require = createRequire(import.meta.url);
const { name, exports, peerDependenciesMeta } = require('nest-mcp-kit/package.json');

const kit = {};
for (const path of Object.keys(exports).filter((path) => !path.endsWith('.json'))) {
  const specifier = name + path.slice(1);
  const loaded = format === 'import' ? await import(specifier) : require(specifier);
  const file = format === 'import' ? import.meta.resolve(specifier) : require.resolve(specifier);
  assert.match(file, format === 'import' ? /dist.esm/ : /dist.cjs/);
  assert.notDeepEqual(Object.keys(loaded), [], `${specifier} exports nothing.`);
  for (const [key, value] of Object.entries(loaded)) assert.ok(value, `${specifier} has no ${key}.`);
  Object.assign(kit, loaded);
}

function moduleOf(metadata) {
  class AppModule {}
  Module(metadata)(AppModule);
  return AppModule;
}

const server = (name) => kit.McpModule.forRoot({ name, path: name, version: '1', secret: 's'.repeat(32) });

async function boot(metadata) {
  const app = await NestFactory.create(moduleOf(metadata), { abortOnError: false, logger: false });
  return app.init();
}

// None of these boots gets as far as a connection.
const redis = { path: 'unused.sock', lazyConnect: true };
const needs = {
  ioredis: [kit.McpRedisModule.forRoot(redis)],
  bullmq: [
    kit.McpRedisModule.forRoot({ client: new (require(ioredis).Redis)(redis) }),
    kit.McpTasksModule.forRoot(),
  ],
  jose: [kit.McpAuthModule.forRoot({ issuer: 'http://127.0.0.1', resource: 'http://127.0.0.1/mcp' })],
  '@opentelemetry/api': [kit.McpTelemetryModule.forRoot()],
};
assert.deepEqual(Object.keys(needs).sort(), Object.keys(peerDependenciesMeta).sort());
for (const [peer, modules] of Object.entries(needs)) {
  await assert.rejects(boot({ imports: [server('mcp'), ...modules] }), {
    message: new RegExp(`needs the package "${peer}". Install it: npm install ${peer}$`),
  });
}

// The order of hooks rests on Nest's internals, so it is checked on each version. Nest alone would stop the root first.
const events = [];
class Drained {
  async onDrain() {
    events.push('drained');
  }
}
kit.McpExtension('com.example/drained')(Drained);
const app = await boot({
  imports: [
    moduleOf({ imports: [server('a'), server('b')] }),
    kit.McpTasksModule.forRoot(),
    kit.McpAppsModule.forRoot(),
  ],
  providers: [Drained, { provide: 'root', useValue: { onModuleDestroy: () => events.push('destroyed') } }],
});
await app.close();
assert.deepEqual(events, ['drained', 'destroyed']);
