import type { Abstract, FactoryProvider, Provider } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';

const NOT_FORWARDED = /^(then|onModule\w+|(on|before)Application\w+)$/;

/**
 * A default that gives way to a provider of the same token in any other module. Left to Nest, the order of
 * imports would decide, and a cluster could end up on an in-memory store without a word.
 */
export function replaceable<T extends object>(
  token: Abstract<T>,
  createDefault: (...dependencies: never[]) => T,
  inject: FactoryProvider['inject'] = [],
): Provider {
  const useFactory = (modules: ModulesContainer, ...dependencies: never[]): T => {
    const [other, ...more] = [...modules.values()]
      .flatMap(({ providers }) => providers.get(token) ?? [])
      .filter(({ metatype }) => metatype !== useFactory);
    if (more.length > 0) throw new Error(`${token.name} is provided by several modules. Keep one of them.`);
    if (!other) return createDefault(...dependencies);
    // Its instance may not be built yet, and Nest calls its lifecycle hooks in its own module.
    return new Proxy(Object.create(token.prototype) as T, {
      get: (_target, key) => {
        const instance =
          typeof key === 'string' && NOT_FORWARDED.test(key) ? undefined : (other.instance as T | null);
        const value: unknown = instance && Reflect.get(instance, key);
        return typeof value === 'function' && key !== 'constructor'
          ? (value.bind(instance) as unknown)
          : value;
      },
    });
  };
  return { provide: token, useFactory, inject: [ModulesContainer, ...inject] };
}
