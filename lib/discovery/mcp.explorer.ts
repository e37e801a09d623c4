import { Injectable, type Type } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { Module } from '@nestjs/core/injector/module.js';
import { ownArgMarks } from './arg.decorator.js';
import { BootReport } from './boot-report.js';
import { type Declaration, type Method, ownMarks } from './declaration.js';
import { mergeVersions } from './metadata-carrier.js';

function prototypesOf(type: Type): object[] {
  const chain: object[] = [];
  let prototype = type.prototype as object | null | undefined;
  for (; prototype && Object.getPrototypeOf(prototype); prototype = Reflect.getPrototypeOf(prototype)) {
    chain.push(prototype);
  }
  return chain;
}

export function isDecorated(type: unknown): type is Type {
  if (typeof type !== 'function') return false;
  const targets = [type, ...prototypesOf(type as Type)];
  return targets.some((target) => ownMarks(target).length > 0 || ownArgMarks(target).length > 0);
}

/** The token counts too: it is all that is known of a request-scoped factory, and it outlives a test's mock. */
function decoratedTypeOf(provider: InstanceWrapper): Type | undefined {
  const declared = provider.inject ? undefined : provider.metatype;
  const built = (provider.instance as object | null | undefined)?.constructor;
  return [declared, built, provider.token].find(isDecorated);
}

/** Finds the decorated methods of the app's providers and controllers. */
@Injectable()
export class McpExplorer {
  constructor(
    private readonly modules: ModulesContainer,
    private readonly report: BootReport,
  ) {}

  providers(matches: (module: Module) => boolean): InstanceWrapper[] {
    return [...this.modules.values()]
      .filter(matches)
      .flatMap(({ providers, controllers }) => [...providers.values(), ...controllers.values()])
      .filter(({ isAlias }) => !isAlias);
  }

  explore(providers: readonly InstanceWrapper[]): Declaration[] {
    const seen = new Set<unknown>();
    const declarations: Declaration[] = [];
    for (const provider of providers) {
      const type = decoratedTypeOf(provider);
      const identity: unknown = provider.instance ?? provider;
      if (!type || seen.has(identity)) continue;
      seen.add(identity);
      declarations.push(...this.declarationsOf(type, provider));
    }
    return declarations;
  }

  private *declarationsOf(type: Type, provider: InstanceWrapper): Iterable<Declaration> {
    const labelOf = (key: string | symbol | undefined): string => `${type.name}.${String(key)}`;
    for (const { kind, key } of ownMarks(type)) {
      this.report.add(labelOf(key), `@${kind} is on a static method. Make it an instance method.`);
    }
    const chain = prototypesOf(type);
    const declaredBelow = new Set<unknown>();
    for (const prototype of chain) {
      const marks = ownMarks(prototype);
      const keys = new Set<unknown>(marks.map(({ key }) => key));
      for (const { kind, key, options, method, original } of marks) {
        if (declaredBelow.has(key)) continue;
        if (typeof method !== 'function' || typeof key !== 'string') {
          this.report.add(labelOf(key), `@${kind} is not on a named method. Declare it as one.`);
          continue;
        }
        const overrides = chain
          .slice(0, chain.indexOf(prototype) + 1)
          .filter((link) => Object.hasOwn(link, key));
        const versions = [
          ...overrides.map((link) => Reflect.get(link, key) as unknown),
          method,
          original ?? method,
        ] as Method[];
        yield {
          kind,
          options,
          key,
          type,
          prototype,
          provider,
          label: labelOf(key),
          method: mergeVersions(versions),
        };
      }
      for (const { key } of ownArgMarks(prototype)) {
        if (keys.has(key) || declaredBelow.has(key)) continue;
        this.report.add(
          labelOf(key),
          '@Arg has no effect here. Add @Tool, @Resource or @Prompt to the method.',
        );
      }
      for (const key of keys) declaredBelow.add(key);
    }
  }
}
