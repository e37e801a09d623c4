import { Injectable } from '@nestjs/common';
import { CallScope } from '../../execution/call/call-scope.js';
import type { Call } from '../../execution/call/call.js';
import { McpError } from '../../protocol/mcp.error.js';
import { isRecord } from '../../protocol/json.js';
import { MetaKey } from '../../protocol/protocol.constants.js';
import type { JsonObject, Result } from '../../protocol/protocol.types.js';
import { ResourcesFeature } from '../../resources/resources.feature.js';
import { Streams } from '../../subscriptions/streams.js';
import type { Subscription } from '../../subscriptions/subscription.js';
import { LISTS } from '../../subscriptions/topics.js';
import { Extensions } from '../extensions/extensions.js';
import { Invoker } from './invoker.js';

/** Reads a filter's list of URIs or ids. */
export function subjectsOf(call: Call, filter: JsonObject, key: string): string[] | undefined {
  const subjects = filter[key];
  if (subjects === undefined) return undefined;
  const limit = call.server.limits.subscriptions;
  if (
    !Array.isArray(subjects) ||
    subjects.length > limit ||
    subjects.some((subject) => typeof subject !== 'string')
  ) {
    throw McpError.invalidParams(`"notifications.${key}" must be a list of at most ${limit} strings.`);
  }
  return [...new Set(subjects as string[])];
}

/** Serves `subscriptions/listen`. */
@Injectable()
export class Listener {
  constructor(
    private readonly streams: Streams,
    private readonly resources: ResourcesFeature,
    private readonly invoker: Invoker,
    private readonly extensions: Extensions,
    private readonly scope: CallScope,
  ) {}

  async listen(call: Call): Promise<Result> {
    const filter = call.params.notifications;
    if (!isRecord(filter)) throw McpError.invalidParams('"notifications" must be an object.');
    if (!call.exchange.streams)
      throw McpError.refusal(406, 'A subscription is a stream. Add text/event-stream to the Accept header.');
    const _meta = { [MetaKey.subscriptionId]: call.id };
    const subscription = this.streams.add(call.exchange, _meta);
    try {
      subscription.start(await this.honour(call, filter, subscription));
    } catch (error) {
      subscription.close();
      throw error;
    }
    call.heldUntil = subscription.closed;
    call.release = () => subscription.close();
    return { _meta };
  }

  /** Throws unless the caller may read the resource. It is really read, since apps also check ownership in the method. */
  async assertReadable(call: Call, uri: string): Promise<void> {
    const read = call.derive('resources/read', { uri });
    const work = this.extensions.wrap('aroundRequest', () =>
      this.invoker.invoke(read, this.resources.locate(read.params)),
    );
    await this.scope.run(read, work);
  }

  async mayRead(call: Call, uri: string): Promise<boolean> {
    try {
      await this.assertReadable(call, uri);
      return true;
    } catch (error) {
      // These say nothing about the resource, and the client can do something about them.
      if (error instanceof McpError && [429, 503].includes(error.status)) throw error;
      return false;
    }
  }

  private async honour(call: Call, filter: JsonObject, subscription: Subscription): Promise<JsonObject> {
    const honoured: JsonObject = {};
    for (const list of LISTS) {
      const key = `${list}ListChanged`;
      const wanted = filter[key] ?? false;
      if (typeof wanted !== 'boolean')
        throw McpError.invalidParams(`"notifications.${key}" must be a boolean.`);
      if (!wanted) continue;
      subscription.watchList(list);
      honoured[key] = true;
    }
    const uris = subjectsOf(call, filter, 'resourceSubscriptions');
    if (uris) honoured.resourceSubscriptions = await this.watchReadable(call, uris, subscription);
    for (const extension of this.extensions.all)
      Object.assign(honoured, await extension.onListen?.(call, filter, subscription));
    return honoured;
  }

  private async watchReadable(
    call: Call,
    uris: readonly string[],
    subscription: Subscription,
  ): Promise<string[]> {
    const readable: string[] = [];
    for (const uri of uris) {
      if (!subscription.isOpen) break;
      if (!(await this.mayRead(call, uri))) continue;
      subscription.watchResource(uri);
      readable.push(uri);
    }
    return readable;
  }
}
