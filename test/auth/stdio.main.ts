import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { McpModule } from 'nest-mcp-kit';
import { McpAuthModule } from 'nest-mcp-kit/auth';
import { serveStdio } from 'nest-mcp-kit/stdio';
import { Bank } from './bank.js';
import { RESOURCE } from './issuer.js';

@Module({
  imports: [
    McpModule.forRoot({ name: 'bank', version: '1' }),
    McpAuthModule.forRoot({
      issuer: 'https://login.example.com',
      resource: RESOURCE,
      requiredScopes: ['mcp'],
    }),
  ],
  providers: [Bank],
})
class AppModule {}

void serveStdio(AppModule, { principal: { sub: 'ann', scope: 'bank:read' } });
