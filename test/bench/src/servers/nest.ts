import 'reflect-metadata';
import type { Server } from 'node:http';
import type { INestApplication, ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';

export type Adapter = 'express' | 'fastify';

export async function createApp(adapter: Adapter, metadata: ModuleMetadata, fastifyOptions?: object) {
  const httpAdapter =
    adapter === 'fastify'
      ? new (await import('@nestjs/platform-fastify')).FastifyAdapter(fastifyOptions)
      : new (await import('@nestjs/platform-express')).ExpressAdapter();
  return NestFactory.create({ module: class AppModule {}, ...metadata }, httpAdapter, { logger: ['error'] });
}

export async function listen(app: INestApplication): Promise<Server> {
  await app.listen(0, '127.0.0.1');
  return app.getHttpServer();
}
