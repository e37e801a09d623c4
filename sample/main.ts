import { NestFactory } from '@nestjs/core';
import { AppModule } from './app.module.js';
import { TokensService } from './auth/tokens.service.js';
import { welcome } from './welcome.js';

async function bootstrap(): Promise<void> {
  const app = await NestFactory.create(AppModule);
  app.enableShutdownHooks();
  await app.listen(process.env.PORT || 3000, process.env.HOST || '127.0.0.1');
  console.log(welcome(await app.getUrl(), app.get(TokensService)));
}

void bootstrap();
