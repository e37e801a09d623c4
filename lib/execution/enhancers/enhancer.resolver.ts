import { type CanActivate, Injectable, type NestInterceptor, type Type } from '@nestjs/common';
import { GUARDS_METADATA, INTERCEPTORS_METADATA, PIPES_METADATA } from '@nestjs/common/constants.js';
import type { Module } from '@nestjs/core/injector/module.js';
import { McpConfig } from '../../config/mcp.config.js';
import { BootReport, DeclarationError } from '../../discovery/boot-report.js';
import type { Declaration } from '../../discovery/declaration.js';
import type { Dependency } from '../nest/dependency.js';
import { type EnhancerKind, NestContainer } from '../nest/nest-container.js';

const METADATA_KEYS = { guard: GUARDS_METADATA, interceptor: INTERCEPTORS_METADATA, pipe: PIPES_METADATA };

/** Lists, at boot, the enhancers that apply to a handler, in Nest's order. */
@Injectable()
export class EnhancerResolver {
  private sharedGuards?: Promise<Dependency<CanActivate>[]>;

  constructor(
    private readonly container: NestContainer,
    private readonly config: McpConfig,
    private readonly report: BootReport,
  ) {}

  /** The app's global guards, then those of the `guards` option. */
  serverGuards(): Promise<Dependency<CanActivate>[]> {
    return (this.sharedGuards ??= this.resolveServerGuards());
  }

  async interceptors(declaration?: Declaration): Promise<Dependency<NestInterceptor>[]> {
    const skipped = this.config.options.skipInterceptors ?? [];
    const own = declaration ? await this.declared<NestInterceptor>('interceptor', declaration) : [];
    return [...this.container.globalEnhancers<NestInterceptor>('interceptor'), ...own].filter(
      ({ sample }) => !skipped.some((type) => sample instanceof type),
    );
  }

  /** Those on the class, then those on the method. */
  declared<T>(kind: EnhancerKind, declaration: Declaration): Promise<Dependency<T>[]> {
    const enhancers = [declaration.type, declaration.method].flatMap(
      (target) => (Reflect.getMetadata(METADATA_KEYS[kind], target) as (T | Type<T>)[] | undefined) ?? [],
    );
    return this.inModuleOf(declaration, kind, enhancers);
  }

  async inModuleOf<T>(
    { provider }: Declaration,
    kind: EnhancerKind,
    enhancers: readonly (T | Type<T>)[],
  ): Promise<Dependency<T>[]> {
    const resolved: Dependency<T>[] = [];
    for (const enhancer of enhancers)
      resolved.push(await this.container.enhancer(kind, enhancer, provider.host as Module));
    return resolved;
  }

  private async resolveServerGuards(): Promise<Dependency<CanActivate>[]> {
    const guards = this.container.globalEnhancers<CanActivate>('guard');
    for (const guard of this.config.options.guards ?? []) {
      const resolved = await this.report.attempt('McpModule', () => {
        if (!guard)
          throw new DeclarationError('"guards" holds an undefined value. Look for a circular import.');
        return this.container.sharedEnhancer('guard', guard);
      });
      if (resolved) guards.push(resolved);
    }
    return guards;
  }
}
