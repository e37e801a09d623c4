import { type CanActivate, Injectable } from '@nestjs/common';
import { EXCEPTION_FILTERS_METADATA, METHOD_METADATA } from '@nestjs/common/constants.js';
import { MetadataScanner } from '@nestjs/core';
import { BootReport, DeclarationError } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import { fillMetadata } from '../discovery/metadata-carrier.js';
import { BinderFactory, type BinderOptions } from './binding/binder.factory.js';
import { EnhancerResolver } from './enhancers/enhancer.resolver.js';
import { Handler, type HandlerHooks } from './handler.js';
import { NestContainer } from './nest/nest-container.js';
import { Pipeline } from './enhancers/pipeline.js';

interface HandlerOptions extends BinderOptions, HandlerHooks {
  /** Another handler whose guards and access metadata apply to this one too. */
  protectedLike?: Handler;
}

/** The class that global enhancers see for a request that names no handler, such as a list. */
class McpEndpoint {
  handle(this: void): void {}
}

function isBesideRoutes({ type, provider }: Declaration): boolean {
  const prototype = type.prototype as Record<string, object>;
  return (
    provider.host?.controllers.get(provider.token) === provider &&
    new MetadataScanner()
      .getAllMethodNames(prototype)
      .some((key) => Reflect.hasMetadata(METHOD_METADATA, prototype[key] as object))
  );
}

@Injectable()
export class HandlerFactory {
  constructor(
    private readonly container: NestContainer,
    private readonly enhancers: EnhancerResolver,
    private readonly binders: BinderFactory,
    private readonly report: BootReport,
  ) {}

  async create(declaration: Declaration, options: HandlerOptions): Promise<Handler> {
    const { type, label, provider } = declaration;
    if (!options.pathVariables && Reflect.hasMetadata(METHOD_METADATA, declaration.method)) {
      throw new DeclarationError('is a route, and only a tool can be one. Decorate the service method.');
    }
    if (!options.pathVariables && isBesideRoutes(declaration)) {
      throw new DeclarationError(
        "is on a controller but is no route, so the middleware of the controller's routes would not protect it. Move it to a provider.",
      );
    }
    if (Reflect.hasMetadata(EXCEPTION_FILTERS_METADATA, declaration.method)) {
      this.report.warn(label, 'exception filters do not run for MCP requests. Map errors in an interceptor.');
    }
    const like = options.protectedLike;
    const inherited = like?.ownGuards ?? [];
    const declared = await this.enhancers.declared<CanActivate>('guard', declaration);
    const ownGuards = [
      ...inherited,
      ...declared.filter(({ sample }) => !sample || !inherited.some((guard) => guard.sample === sample)),
    ];
    const sources = like ? [like.pipeline.method, like.pipeline.type] : [];
    const method = fillMetadata(
      declaration.method,
      sources.filter((source) => source !== type),
    );
    const guards = [...(await this.enhancers.serverGuards()), ...ownGuards];
    const pipeline = new Pipeline(type, method, guards, await this.enhancers.interceptors(declaration));
    const binder = await this.binders.create(declaration, options);
    return new Handler(declaration, pipeline, ownGuards, binder, this.container.provider(provider), options);
  }

  async createEndpoint(): Promise<Pipeline> {
    const guards = await this.enhancers.serverGuards();
    return new Pipeline(
      McpEndpoint,
      McpEndpoint.prototype.handle,
      guards,
      await this.enhancers.interceptors(),
    );
  }
}
