import { Injectable } from '@nestjs/common';
import { Type } from 'class-transformer';
import * as v from 'class-validator';
import { Arg, Complete, ElicitContext, Prompt, Resource, Tool } from 'nest-mcp-kit';
import { McpTasksModule, Task } from 'nest-mcp-kit/tasks';
import { z } from 'zod';
import { META, useApp } from '../protocol/fixture.js';
import type { Adapter } from '../support/app.js';
import { messagesOf, VERSION } from '../support/wire.js';
import { expectWellFormed } from './property.js';

class Line {
  @v.IsString() sku: string;
  @v.IsInt() count: number;
}

class Order {
  @v.ValidateNested({ each: true }) @Type(() => Line) lines: Line[];
  @v.IsBoolean() rush: boolean;
  @v.IsOptional() @v.IsObject() notes?: object;
}

const ZodOrder = z.object({
  lines: z.array(z.object({ sku: z.string(), count: z.int() })),
  rush: z.boolean(),
  notes: z.record(z.string(), z.unknown()).optional(),
});

const object = (properties: object, required: string[]) => ({ type: 'object', properties, required });
const LINE = object({ sku: { type: 'string' }, count: { type: 'integer' } }, ['sku', 'count']);
const RAW_ORDER = object(
  {
    lines: { type: 'array', items: LINE, uniqueItems: true },
    rush: { type: 'boolean' },
    notes: { type: 'object' },
  },
  ['lines', 'rush'],
);

export const ORDER = { lines: [{ sku: 'a', count: 1 }], rush: true, notes: { gift: ['yes'] } };

@Injectable()
export class Shop {
  /** What the methods were given. */
  readonly received: any[] = [];

  @Tool({ name: 'dto' }) dto(order: Order) {
    return this.take(order);
  }

  @Tool({ name: 'zod', input: ZodOrder }) zod(order: object) {
    return this.take(order);
  }

  @Tool({ name: 'raw', input: RAW_ORDER }) raw(order: object) {
    return this.take(order);
  }

  @Tool({ name: 'echo' }) echo(@Arg('text', { header: 'Text' }) text: string) {
    return this.take(text);
  }

  @Tool({ name: 'pay', confirm: true }) pay(@Arg('amount') amount: number) {
    return this.take(amount);
  }

  @Tool({ name: 'keyed', idempotencyKey: 'key' }) keyed(@Arg('key') key: string) {
    return this.take(key);
  }

  @Tool({ name: 'ask' }) async ask(@Arg('key') key: string, ctx: ElicitContext) {
    const answer = await ctx.elicit(key, { message: 'Which line?', schema: Line });
    return this.take(answer);
  }

  @Task() @Tool({ name: 'later' }) async later(@Arg('key') key: string, ctx: ElicitContext) {
    return String(await ctx.confirm(key, 'Now?'));
  }

  @Prompt({ name: 'greet' }) greet(@Arg('who') who: string, @Arg('times') times: number) {
    return `${who} ${times}`;
  }

  @Complete({ prompt: 'greet', argument: 'who' }) who(typed: string) {
    return [typed];
  }

  @Resource('shop://orders/{id}') order(@Arg('id') id: string) {
    return this.take(id);
  }

  @Resource('file:///docs/{+path}') file(@Arg('path') path: string) {
    return this.take(path);
  }

  @Resource('shop://search{/tags*}{?q,more*}', { input: object({ tags: {}, q: {}, more: {} }, []) })
  search(query: object) {
    return this.take(query);
  }

  private take(value: unknown) {
    this.received.push(value);
    return 'taken';
  }
}

export const OLD = '2025-11-25';
export const ERAS = [VERSION, OLD];
export const CAPABILITIES = {
  elicitation: { form: {} },
  extensions: { 'io.modelcontextprotocol/tasks': {} },
};

export function request(era: string, method: string, params: object = {}) {
  const current = {
    ...META,
    'io.modelcontextprotocol/clientCapabilities': CAPABILITIES,
    'io.modelcontextprotocol/clientInfo': { name: 'a', version: '1' },
    'io.modelcontextprotocol/logLevel': 'info',
  };
  const _meta = { ...(era === VERSION && current), progressToken: 1 };
  return { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } };
}

const inHeader = (value: unknown) =>
  typeof value === 'string' ? `=?base64?${Buffer.from(value).toString('base64')}?=` : undefined;

/** Headers that agree with a message as far as they can, so that it gets past them. */
export function headersFor(era: string, message: any): Record<string, string | undefined> {
  const { method, params } = message ?? {};
  return {
    'content-type': 'application/json',
    accept: 'application/json',
    'mcp-protocol-version': era,
    'mcp-method': typeof method === 'string' && /^[!-~]+$/.test(method) ? method : undefined,
    'mcp-name': inHeader(params?.name ?? params?.uri ?? params?.taskId),
    'mcp-param-text': inHeader(params?.arguments?.text),
  };
}

/** A shop for the enclosing block. Every answer to `post` and `send` has been checked to be well-formed. */
export function useShop(adapter: Adapter = 'express') {
  const t = useApp({ adapter, imports: [McpTasksModule.forRoot()], providers: [Shop], mcp: { pageSize: 2 } });

  async function post(body: string | Uint8Array | undefined, headers: Record<string, string | undefined>) {
    const logged = t.logs.length;
    const given = Object.entries(headers).filter(([, value]) => value !== undefined) as [string, string][];
    const response = await fetch(t.url, { method: 'POST', body, headers: given });
    const { status } = response;
    let answer;
    for await (const message of messagesOf(response)) answer = message;
    expect(t.logs.slice(logged)).toEqual([]);
    expect(status).toBeLessThan(500);
    if (status !== 202) expectWellFormed(answer);
    return { status, ...answer };
  }

  function send(era: string, method: string, params?: object, headers = {}) {
    const message = request(era, method, params);
    return post(JSON.stringify(message), { ...headersFor(era, message), ...headers });
  }

  /** Gives what the methods have received since the last look. */
  const received = () => t.app.get(Shop).received.splice(0);
  beforeEach(() => void received());
  return { t, post, send, received };
}
