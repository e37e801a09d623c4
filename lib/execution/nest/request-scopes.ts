import { type ContextId, ContextIdFactory, type ModuleRef, REQUEST } from '@nestjs/core';
import type { Injector } from '@nestjs/core/injector/injector.js';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { Module } from '@nestjs/core/injector/module.js';
import { REQUEST_CONTEXT_ID } from '@nestjs/core/router/request/request-constants.js';
import type { Call } from '../call/call.js';
import type { Dependency } from './dependency.js';

/** A view of a request for which request-scoped providers are built anew. */
export function withNewScope<Request extends object>(request: Request): Request {
  const view = Object.create(request, {
    [REQUEST_CONTEXT_ID]: { value: undefined, configurable: true },
  }) as Request;
  // On Fastify, request-scoped middleware leaves its scope on the raw request, where Nest looks next.
  const { raw } = request as { raw?: object };
  return raw && REQUEST_CONTEXT_ID in raw ? Object.assign(view, { raw: withNewScope(raw) }) : view;
}

export function dependenciesOf(wrapper: InstanceWrapper): InstanceWrapper[] {
  const properties = (wrapper.getPropertiesMetadata() ?? []).map((property) => property.wrapper);
  return [...(wrapper.getCtorMetadata() ?? []), ...properties].filter(Boolean);
}

function durablesBelow(root: InstanceWrapper): InstanceWrapper[] {
  const tree = new Set([root]);
  for (const wrapper of tree) {
    if (wrapper.isDependencyTreeDurable()) continue;
    for (const dependency of dependenciesOf(wrapper))
      if (!dependency.isDependencyTreeStatic()) tree.add(dependency);
  }
  return [...tree].filter((wrapper) => wrapper.isDependencyTreeDurable() && wrapper.token !== REQUEST);
}

/** Builds request-scoped, transient and durable providers for a call. */
export class RequestScopes {
  constructor(
    private readonly moduleRef: ModuleRef,
    private readonly injector: Injector,
  ) {}

  dependency<T>(wrapper: InstanceWrapper): Dependency<T> {
    const durables = durablesBelow(wrapper);
    const resolve = async (call: Call): Promise<T> => {
      const contextId = (call.contextId ??= this.openContext(call));
      if (contextId.getParent && durables.length > 0) {
        const durableId = this.durableContext(contextId);
        for (const durable of durables) await this.load(durable, durableId);
      }
      return this.load(wrapper, contextId);
    };
    return { sample: wrapper.instance as T | undefined, scoped: true, resolve };
  }

  private load<T>(wrapper: InstanceWrapper, contextId: ContextId): Promise<T> {
    const host = wrapper.host as Module;
    return this.injector.loadPerContext(
      wrapper.instance as T,
      host,
      new Map([[wrapper.token, wrapper]]),
      contextId,
      wrapper,
    );
  }

  private openContext({ request }: Call): ContextId {
    const contextId = ContextIdFactory.getByRequest(request);
    if (!Reflect.get(request, REQUEST_CONTEXT_ID))
      Object.defineProperty(request, REQUEST_CONTEXT_ID, { value: contextId });
    this.moduleRef.registerRequestByContextId(Object.assign(request, contextId.payload), contextId);
    return contextId;
  }

  /** A durable provider outlives the request, so its `REQUEST` is the strategy's payload and never the first caller. */
  private durableContext(contextId: ContextId): ContextId {
    const payloadId = ContextIdFactory.create();
    this.moduleRef.registerRequestByContextId(contextId.payload, payloadId);
    return {
      ...contextId,
      getParent: (info) => (info.token === REQUEST ? payloadId : (contextId.getParent?.(info) ?? contextId)),
    };
  }
}
