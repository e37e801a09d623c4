// Nest's injector internals are used in this folder alone, so that a new Nest version has one place to be checked against.
import { Injectable, type OnModuleInit, type Type } from '@nestjs/common';
import { ApplicationConfig, ModuleRef, ModulesContainer } from '@nestjs/core';
import { Injector } from '@nestjs/core/injector/injector.js';
import { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { Module } from '@nestjs/core/injector/module.js';
import type { Dependency } from './dependency.js';
import { dependenciesOf, RequestScopes } from './request-scopes.js';

export type EnhancerKind = 'guard' | 'interceptor' | 'pipe';

function singleton<T>(instance: T): Dependency<T> {
  return { sample: instance, scoped: false, resolve: () => instance };
}

/**
 * Starts a module ahead of all others. Nest fixes the order as it calls the first hook, so call this from a
 * constructor. Nest 11 sorts by distance, and Nest 12 by priority first.
 */
export function startFirst(modules: ModulesContainer, type: Type): void {
  for (const module of modules.values())
    if (module.metatype === type) Object.assign(module, { distance: Infinity, hooksPriority: Infinity });
}

@Injectable()
export class NestContainer {
  private readonly injector = new Injector();
  private readonly built: InstanceWrapper[] = [];
  private readonly scopes: RequestScopes;

  constructor(
    private readonly modules: ModulesContainer,
    private readonly moduleRef: ModuleRef,
    private readonly config: ApplicationConfig,
  ) {
    this.scopes = new RequestScopes(moduleRef, this.injector);
  }

  /** Not found by `this`: with Nest's `instrument` option, a module holds a proxy of each provider. */
  private get ownModule(): Module {
    return [...this.modules.values()].find(
      (module) => module.providers.get(ModuleRef)?.instance === this.moduleRef,
    ) as Module;
  }

  /** The module that imported this server. */
  get importer(): Module {
    const own = this.ownModule;
    return [...this.modules.values()].find((module) => module.imports.has(own)) ?? own;
  }

  /**
   * Starts this server after the app's modules, and stops it before them: see `startFirst`. Nest 12 gives priority only
   * to global modules and to those that they inject from, and this one exports nothing.
   */
  startLast(): void {
    this.ownModule.distance = -1;
  }

  /** What the app's modules hold under a class's token, which need not be of that class. */
  instancesOf(type: Type): unknown[] {
    return this.wrappersOf(type, [...this.modules.values()]).flatMap(
      ({ instance }): unknown => instance ?? [],
    );
  }

  isInjected(matches: (token: unknown) => boolean): boolean {
    return [...this.modules.values()]
      .flatMap(({ providers, controllers, injectables, middlewares }) => [
        providers,
        controllers,
        injectables,
        middlewares,
      ])
      .flatMap((collection) => [...collection.values()])
      .some((wrapper) => this.tokensOf(wrapper).some(matches));
  }

  /** Nest 11 does not resolve the dependencies of a request-scoped or transient provider until it is used. */
  private tokensOf(wrapper: InstanceWrapper): unknown[] {
    const type = wrapper.metatype as Type | null;
    const declared: unknown[] = !type
      ? []
      : (wrapper.inject ?? [
          ...(this.injector.reflectConstructorParams(type) as unknown[]),
          ...this.injector.reflectProperties(type).map(({ name }) => name),
        ]);
    return [...declared, ...dependenciesOf(wrapper).map(({ token }) => token)];
  }

  globalEnhancers<T>(kind: EnhancerKind): Dependency<T>[] {
    const { config } = this;
    const [singletons, scoped] = {
      guard: [config.getGlobalGuards(), config.getGlobalRequestGuards()] as const,
      interceptor: [config.getGlobalInterceptors(), config.getGlobalRequestInterceptors()] as const,
      pipe: [config.getGlobalPipes(), config.getGlobalRequestPipes()] as const,
    }[kind];
    return [
      ...(singletons as T[]).map(singleton),
      ...(scoped as InstanceWrapper[]).map((wrapper) => this.provider<T>(wrapper)),
    ];
  }

  /** Nest skips an enhancer that its scanner did not meet, as on a factory provider. Here it is built instead. */
  async enhancer<T>(kind: EnhancerKind, enhancer: T | Type<T>, host: Module): Promise<Dependency<T>> {
    if (typeof enhancer !== 'function') return singleton(enhancer);
    const type = enhancer as Type<T>;
    const known =
      host.injectables.get(type) ??
      this.built.find((wrapper) => wrapper.token === type && wrapper.host === host);
    return this.provider(known ?? (await this.build(kind, type, host)));
  }

  /** For a class named in options: the instance that the app has, nearest the import first, or a new one. */
  async sharedEnhancer<T>(kind: EnhancerKind, enhancer: T | Type<T>): Promise<Dependency<T>> {
    const modules = [this.importer, ...this.modules.values()];
    const existing = this.wrappersOf(enhancer as Type, modules).find(({ isAlias }) => !isAlias);
    return existing ? this.provider(existing) : this.enhancer(kind, enhancer, this.importer);
  }

  /** Lets an object stand as a provider of the importing module. */
  wrap(instance: object): InstanceWrapper {
    return new InstanceWrapper({
      token: instance.constructor,
      instance,
      isResolved: true,
      host: this.importer,
    });
  }

  provider<T>(wrapper: InstanceWrapper): Dependency<T> {
    if (wrapper.isDependencyTreeStatic() && !wrapper.isTransient) return singleton(wrapper.instance as T);
    return this.scopes.dependency(wrapper);
  }

  /**
   * The host may or may not have run its `onModuleInit` hooks yet. So the enhancer moves to this module, whose
   * hooks are running now: that one is called here, and Nest calls the later ones.
   */
  private async build(kind: EnhancerKind, type: Type, host: Module): Promise<InstanceWrapper> {
    const wrapper = host.addInjectable(type, kind) as InstanceWrapper;
    try {
      this.injector.loadPrototype(wrapper, host.injectables);
      await this.injector.loadInjectable(wrapper, host);
    } finally {
      host.injectables.delete(type);
    }
    this.built.push(wrapper);
    this.ownModule.injectables.set(wrapper.id, wrapper);
    const { scoped, sample } = this.provider<Partial<OnModuleInit>>(wrapper);
    if (!scoped) await sample?.onModuleInit?.();
    return wrapper;
  }

  private wrappersOf(type: Type, modules: readonly Module[]): InstanceWrapper[] {
    return modules.flatMap(({ injectables, providers }) =>
      [injectables, providers].flatMap((map) => map.get(type) ?? []),
    );
  }
}
