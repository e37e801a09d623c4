import { isDeepStrictEqual } from 'node:util';
import type { RuleSelection } from '../schema.types.js';
import type { Fields } from '../values.js';
import { attempt } from './attempt.js';
import { lineageOf, readProperties, type PropertyMetadata } from './class-metadata.js';
import type { DtoModel, ModelOf } from './dto.model.js';
import { hiddenField, inputField } from './input-field.js';

export function fillInputModel(model: DtoModel, selection: RuleSelection, modelOf: ModelOf): void {
  const { type, problems } = model;
  // Initialisers can be found only by constructing the class. One that differs each time is not published.
  const [first, second] = attempt(() => [new type(), new type()] as Fields[]) ?? [];
  if (!first || !second) {
    problems.push(`${type.name}: its constructor throws without arguments. Make its parameters optional.`);
    return;
  }
  const properties = readProperties(type, 'input', selection);
  if (!properties.length && Object.keys(first).length) {
    problems.push(`${type.name}: no property has a decorator. Add class-validator rules or @Field().`);
  }
  const isValidated = properties.some((meta) => meta.hasRules);
  for (const meta of properties.filter((one) => isInput(one, isValidated))) {
    const report = (problem: string): void => void problems.push(`${type.name}.${meta.property}: ${problem}`);
    const inherited = prototypeMember(model, meta.property);
    const isComputed = inherited !== undefined && inherited.set === undefined;
    const value = isComputed ? undefined : attempt(() => first[meta.property]);
    if (isComputed || meta.valueless || meta.excluded || meta.restricted) {
      model.hidden.push(hiddenField(meta, isComputed, value, modelOf, report));
    } else {
      const stable =
        isDeepStrictEqual(
          value,
          attempt(() => second[meta.property]),
        ) && !isCurrentTime(value);
      const field = inputField(meta, { value, stable }, modelOf, report, properties);
      // A setter may keep something other than what the shape has checked.
      if (inherited && field.validation) field.validation.deferred = field.validation.rules;
      model.fields.push(field);
    }
  }
}

/** As under `whitelist: true`, a client cannot set a property that a validated class gives no rule. */
function isInput({ rules, hasRules, field, api }: PropertyMetadata, isValidated: boolean): boolean {
  if (hasRules) return rules.length > 0;
  return Boolean(field) || (!isValidated && !api?.readOnly);
}

function prototypeMember({ type }: DtoModel, property: string): PropertyDescriptor | undefined {
  const descriptors = lineageOf(type).map((one) => Object.getOwnPropertyDescriptor(one.prototype, property));
  return descriptors.findLast(Boolean);
}

/** `Date.now()` gives both instances the same number, and is still no constant. */
function isCurrentTime(value: unknown): boolean {
  const time = typeof value === 'string' && value.includes('T') ? Date.parse(value) : value;
  return typeof time === 'number' && [time, time * 1000].some((ms) => Math.abs(ms - Date.now()) < 60_000);
}
