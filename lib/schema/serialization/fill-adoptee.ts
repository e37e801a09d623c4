import { types } from 'node:util';
import { isRecord } from '../../protocol/json.js';
import { defineField, type Fields } from '../values.js';
import { classOf, dueTransforms, planOf, readField } from './class-plan.js';
import { isLoaded, isReadable } from './entities.js';
import { type IsFinal, markSpent } from './spent-transforms.js';

interface Filling {
  /** Those that the DTO declares. */
  properties: Set<string>;
  isFinal?: IsFinal;
  /** Adopts a field that holds another DTO. */
  adopt(property: string, field: unknown, live: unknown): unknown;
}

/** Gives a DTO instance the fields of `source`, which is `entity` or what its `toJSON()` gave. */
export function fillAdoptee(instance: Fields, source: Fields, entity: Fields, filling: Filling): void {
  const target = planOf(classOf(instance));

  function copy(holder: Fields, key: string): void {
    const own = planOf(classOf(holder)).field(key);
    if (own.hidden) return;
    // A DTO mapped from the entity has copies of its decorators.
    const property = target.field(key).name === key ? own.name : key;
    const live = holder === entity ? undefined : entity[key];
    if (typeof live === 'object' && !filling.properties.has(property))
      return lend(instance, property, () => live);

    const { transforms: pending, outbound } = target.field(property);
    const due = dueTransforms(holder, key, own, filling.isFinal);
    const field = readField(
      holder,
      key,
      own.exposed,
      due.filter((step) => !pending.includes(step)),
    );
    // A transform expects the `Date` or the `ObjectId`, not its text.
    const isLive = (pending.length > 0 || types.isDate(live)) && isTextOf(live, field);
    defineField(instance, property, isLive ? live : filling.adopt(property, field, live));
    const isCovered = (step: (typeof pending)[number]): unknown =>
      own.transforms.includes(step) || outbound?.transforms.includes(step);
    if (due !== own.transforms && pending.every(isCovered)) markSpent(instance, property);
  }

  for (const key of new Set([...Object.keys(source), ...planOf(classOf(source)).exposed])) copy(source, key);
  for (const key of planOf(classOf(entity)).getters) {
    if (Object.hasOwn(instance, key)) continue;
    if (filling.properties.has(key)) {
      if (isReadable(entity, key)) copy(entity, key);
    } else if (!(key in instance)) {
      lend(instance, key, () => (isLoaded(entity[key]) ? entity[key] : undefined));
    }
  }
}

/** For transforms and interceptors to read. It is not enumerable, so no serialiser walks it. */
function lend(instance: Fields, key: string, get: () => unknown): void {
  const set = (value: unknown): void => defineField(instance, key, value);
  Object.defineProperty(instance, key, { get, set, configurable: true });
}

function isTextOf(live: unknown, field: unknown): boolean {
  return typeof field === 'string' && isRecord(live) && JSON.stringify(live) === JSON.stringify(field);
}
