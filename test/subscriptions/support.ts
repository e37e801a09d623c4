import {
  type CanActivate,
  type ExecutionContext,
  ForbiddenException,
  Injectable,
  UseGuards,
} from '@nestjs/common';
import { Arg, Resource } from 'nest-mcp-kit';
import { Topics } from 'nest-mcp-kit/extension';
import type { TestApp } from '../support/app.js';
import { messagesOf, type SendOptions, type Wire } from '../support/wire.js';

export const ID = 'io.modelcontextprotocol/subscriptionId';
export const ADMIN = { headers: { 'x-role': 'admin' } };

@Injectable()
export class AdminGuard implements CanActivate {
  canActivate(context: ExecutionContext) {
    return context.switchToHttp().getRequest().headers['x-role'] === 'admin';
  }
}

@Injectable()
export class Orders {
  @Resource('orders://{id}') order(@Arg('id') id: string) {
    if (id === 'foreign') throw new ForbiddenException();
    return id;
  }

  @UseGuards(AdminGuard) @Resource('audit://log') audit() {
    return 'log';
  }
}

/** Resolves once the first message has arrived. */
export async function listen(wire: Wire, notifications: object, options?: SendOptions) {
  const abort = new AbortController();
  const response = await wire.open(
    'subscriptions/listen',
    { notifications },
    { ...options, signal: abort.signal },
  );
  const messages = messagesOf(response);
  const next = async () => (await messages.next()).value;
  const first = await next();
  return { response, first, honoured: first.params?.notifications, next, leave: () => abort.abort() };
}

export const watchedTopics = ({ app }: TestApp) => app.get(Topics)['listeners'].size;
