import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { McpModule } from 'nest-mcp-kit';
import { ContentFixtures } from './content.fixtures.js';
import { InputFixtures } from './input.fixtures.js';
import { ToolFixtures } from './tool.fixtures.js';

@Module({
  imports: [McpModule.forRoot({ name: 'nest-mcp-kit-conformance', version: '1.0.0' })],
  providers: [ToolFixtures, ContentFixtures, InputFixtures],
})
class ConformanceModule {}

async function main() {
  const app = await NestFactory.create(ConformanceModule, { forceCloseConnections: true });
  await app.enableShutdownHooks().listen(process.env.PORT ?? 3000, '127.0.0.1');
  process.send?.(`${await app.getUrl()}/mcp`);
}

void main();
