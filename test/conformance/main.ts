import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { McpModule } from 'nest-mcp-kit';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import { ChangeFixtures } from './change.fixtures.js';
import { ContentFixtures } from './content.fixtures.js';
import { InputFixtures } from './input.fixtures.js';
import { TaskFixtures } from './task.fixtures.js';
import { ToolFixtures } from './tool.fixtures.js';

@Module({
  imports: [
    McpModule.forRoot({ name: 'nest-mcp-kit-conformance', version: '1.0.0' }),
    McpTasksModule.forRoot(),
  ],
  providers: [ToolFixtures, ContentFixtures, InputFixtures, ChangeFixtures, TaskFixtures],
})
class ConformanceModule {}

async function main() {
  const app = await NestFactory.create(ConformanceModule, { forceCloseConnections: true });
  await app.enableShutdownHooks().listen(process.env.PORT ?? 3000, '127.0.0.1');
  process.send?.(`${await app.getUrl()}/mcp`);
}

void main();
