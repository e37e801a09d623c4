import type { Declaration } from './declaration.js';

function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/([A-Z])([A-Z][a-z])/g, '$1_$2')
    .toLowerCase();
}

/** `OrdersService.findOne` is named `orders_find_one`. */
export function defaultName({ type, key }: Declaration): string {
  const subject = type.name.replace(/(Service|Controller|Provider|Resolver|Tools?|Resources?|Prompts?)$/, '');
  return [subject, key].filter(Boolean).map(snakeCase).join('_');
}
