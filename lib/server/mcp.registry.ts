import { Injectable } from '@nestjs/common';
import { ElicitContext } from '../elicitation/elicit.context.js';
import { Prompt, type PromptOptions } from '../prompts/prompt.decorator.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import { Resource, type ResourceOptions } from '../resources/resource.decorator.js';
import { UriTemplate } from '../resources/uri-template.js';
import type { SchemaSource } from '../schema/schema.types.js';
import { listTopic, type ListName, Topics } from '../subscriptions/topics.js';
import { Tool, type ToolOptions } from '../tools/tool.decorator.js';
import { McpServers } from './mcp-servers.js';

export interface RuntimeOptions<Input> {
  input?: SchemaSource<Input>;
  /** What would stand on a method: `[UseGuards(AdminGuard), Roles('admin')]`. */
  decorators?: MethodDecorator[];
  /** The server's name, where the app has several. */
  server?: string;
}

export type RuntimeHandler<Input> = (input: Input, ctx: ElicitContext) => unknown;

function inputOf(variables: readonly string[]): SchemaSource {
  const properties = Object.fromEntries(variables.map((name) => [name, { type: 'string' }]));
  return { type: 'object', properties, additionalProperties: false };
}

/** An object with one decorated method, so that a run-time entry takes the same path as any other. */
function providerOf(name: string, handler: RuntimeHandler<never>, decorators: MethodDecorator[]): object {
  class McpRuntimeEntry {}
  const { prototype } = McpRuntimeEntry;
  // The class is found through `constructor`, which is also a valid name for a tool.
  const key = name === 'constructor' ? 'constructor_' : name;
  const method = Object.defineProperty((input: never, ctx: ElicitContext) => handler(input, ctx), 'name', {
    value: name,
  });
  Reflect.defineMetadata('design:paramtypes', [Object, ElicitContext], prototype, key);
  Object.defineProperty(
    prototype,
    key,
    Reflect.decorate(decorators, prototype, key, { value: method, configurable: true }),
  );
  return new McpRuntimeEntry();
}

/** Adds and removes entries while the app runs, and announces it. It changes this process only: call it on every instance. */
@Injectable()
export class McpRegistry {
  constructor(
    private readonly servers: McpServers,
    private readonly topics: Topics,
  ) {}

  addTool<Input = JsonObject>(
    options: ToolOptions & RuntimeOptions<Input> & { name: string },
    handler: RuntimeHandler<Input>,
  ): Promise<void> {
    return this.add(
      'tools',
      options.name,
      Tool({ ...options, input: options.input ?? inputOf([]) }),
      options,
      handler,
    );
  }

  addPrompt<Input = JsonObject>(
    options: PromptOptions & RuntimeOptions<Input> & { name: string },
    handler: RuntimeHandler<Input>,
  ): Promise<void> {
    return this.add(
      'prompts',
      options.name,
      Prompt({ ...options, input: options.input ?? inputOf([]) }),
      options,
      handler,
    );
  }

  async addResource<Input = Record<string, string>>(
    options: ResourceOptions & RuntimeOptions<Input> & { uri: string },
    handler: RuntimeHandler<Input>,
  ): Promise<void> {
    const { uri, name = uri, input = inputOf(new UriTemplate(uri).variables) } = options;
    return this.add('resources', uri, Resource(uri, { ...options, name, input }), options, handler);
  }

  /** False if there was no such tool. Calls that are running finish. */
  removeTool(name: string, options?: { server?: string }): Promise<boolean> {
    return this.remove('tools', name, options);
  }

  removePrompt(name: string, options?: { server?: string }): Promise<boolean> {
    return this.remove('prompts', name, options);
  }

  removeResource(uri: string, options?: { server?: string }): Promise<boolean> {
    return this.remove('resources', uri, options);
  }

  private async add(
    list: ListName,
    key: string,
    kind: MethodDecorator,
    options: RuntimeOptions<unknown>,
    handler: RuntimeHandler<never>,
  ): Promise<void> {
    const server = this.servers.get(options.server);
    await server.add(providerOf(key, handler, [kind, ...(options.decorators ?? [])]));
    await this.topics.publish(listTopic(server.config.info.name, list));
  }

  private async remove(list: ListName, key: string, options?: { server?: string }): Promise<boolean> {
    const server = this.servers.get(options?.server);
    const removed = await server.remove(list, key);
    if (removed) await this.topics.publish(listTopic(server.config.info.name, list));
    return removed;
  }
}
