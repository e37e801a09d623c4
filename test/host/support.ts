import { type CanActivate, type ExecutionContext, Injectable, SetMetadata } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { type AppSetup, startApp, type TestApp } from '../support/app.js';
import type { Wire } from '../support/wire.js';

export const Roles = (...roles: string[]) => SetMetadata('roles', roles);

export const requestOf = (context: ExecutionContext) => context.switchToHttp().getRequest();

export const as = (role: string) => ({ headers: { 'x-role': role } });

@Injectable()
export class RolesGuard implements CanActivate {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext) {
    if (context.getType() !== 'http') return true;
    const roles = this.reflector.getAllAndOverride('roles', [context.getHandler(), context.getClass()]);
    const { user, headers } = requestOf(context);
    return !roles || roles.includes(user?.role ?? headers['x-role']);
  }
}

/** One app for the tests of a `describe` block. */
export function useApp(setup: AppSetup) {
  const host = {} as TestApp;
  beforeAll(async () => void Object.assign(host, await startApp(setup)));
  afterAll(() => host.close());
  return host;
}

export const complete = (wire: Wire, prompt: string, name: string, value = '') =>
  wire.send('completion/complete', { ref: { type: 'ref/prompt', name: prompt }, argument: { name, value } });
