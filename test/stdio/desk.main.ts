import 'reflect-metadata';
import { Global, Injectable, Module } from '@nestjs/common';
import { APP_GUARD, Reflector } from '@nestjs/core';
import { McpModule, McpRegistry } from 'nest-mcp-kit';
import { serveStdio } from 'nest-mcp-kit/stdio';
import { McpTasksModule } from 'nest-mcp-kit/tasks';
import { AuthGuard, PassportModule, PassportStrategy } from '@nestjs/passport';
import { ThrottlerGuard, ThrottlerModule } from '@nestjs/throttler';
import { ExtractJwt, Strategy } from 'passport-jwt';
import { map } from 'rxjs';
import { Desk, requestOf } from './desk.js';

const { limits, legacy, jwtSecret, broken, guarded, ...options } = JSON.parse(process.argv[2]);

@Injectable()
class JwtStrategy extends PassportStrategy(Strategy) {
  constructor() {
    super({ jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(), secretOrKey: jwtSecret });
  }
  validate({ sub, role }) {
    return { sub, role };
  }
}

class JwtGuard extends AuthGuard('jwt') {}

const trace = (name: string) => ({
  canActivate(context) {
    const { user, headers } = requestOf(context);
    user.passed = [...(user.passed ?? []), `${name} ${headers['x-team']}`];
    return name !== 'setup' || context.getHandler().name !== 'scarce';
  },
});

/** Boots the server as early as an app can. */
@Global()
@Module({})
class EagerModule {
  constructor(private readonly registry: McpRegistry) {}
  async onModuleInit() {
    await this.registry.removeTool('noisy');
  }
  configure() {}
}

@Module({
  imports: [
    McpModule.forRoot({
      name: 'desk',
      version: '1',
      limits,
      legacy,
      guards: guarded ? [trace('module')] : [],
    }),
    McpTasksModule.forRoot(),
    ...(jwtSecret
      ? [PassportModule.register({}), ThrottlerModule.forRoot([{ limit: 100, ttl: 600_000 }])]
      : []),
    ...(guarded ? [EagerModule] : []),
  ],
  providers: [
    Desk,
    ...(jwtSecret
      ? [JwtStrategy, ...[JwtGuard, ThrottlerGuard].map((useClass) => ({ provide: APP_GUARD, useClass }))]
      : []),
    ...(guarded ? [{ provide: APP_GUARD, useValue: trace('app') }] : []),
    ...(broken ? [{ provide: 'broken', useFactory: () => Promise.reject(new Error('No database.')) }] : []),
  ],
})
class AppModule {}

async function setup(app) {
  if (guarded === 'late') await app.get(McpRegistry).removeTool('noisy');
  if (!(app.get(Reflector) instanceof Reflector)) throw new Error('No providers in setup.');
  app.useGlobalGuards(trace('setup'));
  app.useGlobalPipes({ transform: (value) => (value === 'raw' ? 'piped' : value) });
  app.useGlobalInterceptors({
    intercept: (_, next) =>
      next.handle().pipe(map((value) => (value === 'piped' ? 'piped and intercepted' : value))),
  });
}

const loading = Promise.resolve().then(() => {
  console.log('import banner');
  return AppModule;
});
process.on('exit', () => {
  const adapters = Object.keys(require.cache).filter((file) =>
    /@nestjs.platform-|node_modules.(express|fastify)\b/.test(file),
  );
  console.error(`adapter files: ${adapters.length}`);
});
void serveStdio(loading, { ...options, setup: guarded && setup });
