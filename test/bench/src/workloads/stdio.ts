import 'reflect-metadata';
import { createInterface } from 'node:readline';
import { serveStdio as serveSdk } from '@modelcontextprotocol/server/stdio';
import { NestFactory } from '@nestjs/core';
import { StdioTransport } from '@rekog/mcp-nest';
import { serveStdio } from 'nest-mcp-kit/stdio';
import { resultOf } from '../client.js';
import { answer, callTool } from '../servers/floor.js';
import * as kit from '../servers/kit.js';
import * as mcpNest from '../servers/mcp-nest.js';
import { factories } from '../servers/sdk.js';
import { sendOverPipe } from '../stdio-client.js';
import { verifyCall } from '../verify-call.js';
import { twiceAsFast } from '../wide.js';
import type { WorkloadDefinition } from '../workload.js';
import { smallCall } from './small.js';

class AppModule {}

export default {
  description: 'the small call over a pipe',
  targets: twiceAsFast,
  // No adapter takes part. These ids put the figures where the fastest peer is compared.
  servers: {
    async 'kit-fastify'() {
      await serveStdio({ module: AppModule, ...kit.appOf() }, { logger: ['error'] });
    },
    async 'mcp-nest-fastify'() {
      const { strategy, metadata } = mcpNest.appOf({ options: { transports: [new StdioTransport()] } });
      const app = await NestFactory.createMicroservice(
        { module: AppModule, ...metadata },
        { strategy, logger: false },
      );
      await app.listen();
    },
    async 'sdk-low'() {
      serveSdk(() => factories.low());
    },
    async 'floor-fastify'() {
      createInterface(process.stdin).on('line', (line) => {
        const { id, params } = JSON.parse(line);
        process.stdout.write(`${answer(id, callTool(params))}\n`);
      });
    },
  },
  async verify(server) {
    const request = await verifyCall(server, smallCall, undefined, sendOverPipe);
    return async () => resultOf(await sendOverPipe(server, request));
  },
} satisfies WorkloadDefinition;
