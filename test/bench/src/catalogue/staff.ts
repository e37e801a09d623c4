import { type CanActivate, type ExecutionContext, Injectable, SetMetadata } from '@nestjs/common';
import { Reflector } from '@nestjs/core';

const staffByKey = new Map([
  ['key-of-support', { id: 'u-17', tenant: 'north', roles: ['support'] }],
  ['key-of-finance', { id: 'u-42', tenant: 'south', roles: ['finance'] }],
]);

export const keyOf = (role: string) => ({ 'x-api-key': `key-of-${role}` });
export const staffOf = ({ headers }: any) => staffByKey.get(headers['x-api-key']);
export const Role = (role: string) => SetMetadata('role', role);

/** Signs the caller in by API key, and checks the handler's role. */
@Injectable()
export class RolesGuard implements CanActivate {
  constructor(private readonly reflector: Reflector) {}

  canActivate(context: ExecutionContext) {
    // mcp-nest runs its handlers as a microservice's.
    const request =
      context.getType() === 'rpc'
        ? context.switchToRpc().getContext().getRawRequest()
        : context.switchToHttp().getRequest();
    const user = (request.user = staffOf(request));
    const role = this.reflector.get('role', context.getHandler());
    return user !== undefined && (role === undefined || user.roles.includes(role));
  }
}

/** The same check for the SDK, which has no guards. */
export function signIn(request: object) {
  const user = staffOf(request);
  if (!user) throw new Error('Unknown API key');
  return { token: '', clientId: user.id, scopes: user.roles, extra: user };
}
