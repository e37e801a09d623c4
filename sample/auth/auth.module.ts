import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { JwtGuard } from './jwt.guard.js';
import { RolesGuard } from './roles.guard.js';
import { TokensService } from './tokens.service.js';

// Ordinary global guards. They know nothing of MCP, and protect tools as they protect routes.
@Module({
  providers: [
    TokensService,
    { provide: APP_GUARD, useClass: JwtGuard },
    { provide: APP_GUARD, useClass: RolesGuard },
  ],
})
export class AuthModule {}
