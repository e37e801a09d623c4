import { type CanActivate, type ExecutionContext, Injectable, SetMetadata } from '@nestjs/common';
import { OldClient } from '../legacy/old-client.js';
import { Wire } from '../support/wire.js';

export const requestOf = (context: ExecutionContext) => context.switchToHttp().getRequest();
export const Role = (role: string) => SetMetadata('role', role);
export const roleOf = (context: ExecutionContext): string | undefined =>
  Reflect.getMetadata('role', context.getHandler()) ?? Reflect.getMetadata('role', context.getClass());

/** The header holds the caller's roles. */
@Injectable()
export class SignInGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    const request = requestOf(context);
    request.user = { id: 'ann', roles: request.headers['x-roles']?.split(',') ?? [] };
    return true;
  }
}

@Injectable()
export class RolesGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    const role = roleOf(context);
    return !role || requestOf(context).user.roles.includes(role);
  }
}

export const eras = ['2026', '2025'] as const;

export async function connect(url: string, era: string, roles?: string) {
  const headers = { 'x-roles': roles };
  return era === '2026' ? new Wire(url, { headers }) : new OldClient(url, headers).initialize();
}

const LISTS = {
  tools: 'tools/list',
  resources: 'resources/list',
  resourceTemplates: 'resources/templates/list',
  prompts: 'prompts/list',
};
export const LIST_METHODS = Object.values(LISTS);

export async function namesIn(client: Wire | OldClient, list: keyof typeof LISTS = 'tools') {
  const { result, error } = await client.send(LISTS[list]);
  if (error) throw new Error(error.message);
  return result[list].map(({ name }: { name: string }) => name);
}

export const everyList = (client: Wire | OldClient) =>
  Promise.all(Object.keys(LISTS).map((list) => namesIn(client, list as keyof typeof LISTS)));
