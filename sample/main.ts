import type { Server } from 'node:http';
import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';
import { TokensService } from './auth/tokens.service.js';
import { welcome } from './welcome.js';

async function bootstrap(): Promise<void> {
  const app = await NestFactory.create(AppModule);
  app.enableShutdownHooks();
  // Nest closes the port only after calls and tasks have drained. Closed at once, it sends the balancer elsewhere.
  process.once('SIGTERM', () => (app.getHttpServer() as Server).close());
  await app.listen(process.env.PORT || 3000, process.env.HOST || '127.0.0.1');
  // It prints tokens, which do not belong in a deployment's log.
  if (process.env.NODE_ENV !== 'production') console.log(welcome(await app.getUrl(), app.get(TokensService)));
}

void bootstrap();
