import { annotationsOf, isJsonDefault } from './annotations.js';
import type { PropertyMetadata } from './class-metadata.js';
import type { FieldModel, FieldValidation, ModelOf, Report, WireShape } from './dto.model.js';
import { inputTransform } from './input-transform.js';
import { conditionWords } from './rules/condition-words.js';
import { contradiction } from './rules/keywords.js';
import { refusedBy, sortRules, type PropertyRules } from './rules/property-rules.js';
import type { Rule } from './rules/rule.js';
import { applyRule, createShape, targetOf } from './wire-shape.js';
import { wireType } from './wire-type.js';

interface Initial {
  value: unknown;
  /** Two instances got the same value. */
  stable: boolean;
}

export function inputField(
  meta: PropertyMetadata,
  initial: Initial,
  modelOf: ModelOf,
  report: Report,
  siblings: readonly PropertyMetadata[],
): FieldModel {
  const sorted = sortRules(meta.rules);
  const { hint, transform } = inputTransform(
    meta,
    wireType(meta, sorted, initial.value, report, siblings),
    report,
  );
  const shape = createShape(hint, modelOf);
  const conditionOf = ({ condition }: Rule): string | undefined => {
    const conditions = [...(sorted.conditional ?? []), ...(condition ? [condition] : [])];
    return conditions.length ? conditionWords(conditions, siblings) : undefined;
  };

  const deferred = sorted.rules.filter((rule) => {
    const target = targetOf(shape, rule);
    const when = conditionOf(rule) ?? (transform && 'after conversion');
    if (!when && !shape.raw) return !applyRule(target, rule);
    if (!restatesType(rule, target)) target.notes.push([when, rule.describe()].filter(Boolean).join(', '));
    return true;
  });
  findProblems(shape, sorted, Boolean(transform), report);

  const hasDefault = initial.value !== undefined && !isRefused(sorted, initial.value);
  const required = !hasDefault && isRequired(meta, sorted);
  if (!required && !hasDefault && !sorted.skipsMissing) {
    const demands = sorted.rules.filter((rule) => rule.test?.(undefined) === false);
    shape.notes.unshift(...demands.map((rule) => `required ${conditionOf(rule)}`));
  }
  const annotations = annotationsOf(meta.field, meta.api, meta.plugin);
  // A default is past the transform: sent back as an argument, it could mean something else.
  const isWireValue = !transform && Array.isArray(initial.value) === (shape.kind === 'array');
  if (hasDefault && initial.stable && isWireValue && isJsonDefault(initial.value))
    annotations.default = initial.value;
  const record = shape.kind === 'object' && Boolean(shape.items) && !shape.collection;
  return {
    property: meta.property,
    key: meta.key,
    shape,
    required,
    nullable: isNullable(meta, sorted, report),
    annotations,
    validation: { ...validationOf(meta, sorted, modelOf), deferred, record },
    transform,
    transformsMissing: meta.exposed,
    keepsWireValue: transform ? !meta.typed : staysPlain(meta, sorted, shape),
  };
}

/** A route's method gets such an object as it was sent, so its class's transforms and defaults must not apply. */
function staysPlain(
  { converted, field }: PropertyMetadata,
  sorted: PropertyRules,
  shape: WireShape,
): boolean {
  const wantsInstance = sorted.nested ?? sorted.rules.some(({ name }) => name === 'isInstance');
  return Boolean((shape.items ?? shape).dto) && !shape.collection && !converted && !field && !wantsInstance;
}

/** For a property that a client cannot set. Its rules still see whatever the class gives it. */
export function hiddenField(
  meta: PropertyMetadata,
  isComputed: boolean,
  initial: unknown,
  modelOf: ModelOf,
  report: Report,
): FieldValidation {
  const sorted = sortRules(meta.rules);
  const refusal = !isComputed && isRefused(sorted, initial);
  if (refusal) {
    report(
      `is hidden from input by class-transformer, so it always fails ${refusal.name}. Add @Expose() or @IsOptional().`,
    );
  }
  // A rule about the whole object is reported on the object.
  return validationOf(meta.valueless ? { ...meta, key: '' } : meta, sorted, modelOf);
}

function validationOf(
  { property, key }: PropertyMetadata,
  sorted: PropertyRules,
  modelOf: ModelOf,
): FieldValidation {
  const { conditions, rules } = sorted;
  return {
    property,
    key,
    conditions,
    rules,
    deferred: rules,
    nested: sorted.nested && modelOf,
    record: false,
  };
}

function isRefused(sorted: PropertyRules, value: unknown): Rule | undefined {
  const skipped = value === undefined ? sorted.skipsMissing : value === null && sorted.skipsNull;
  return skipped ? undefined : refusedBy(sorted, value);
}

function isRequired({ api, rules, field }: PropertyMetadata, sorted: PropertyRules): boolean {
  if (sorted.skipsMissing || sorted.conditional) return false;
  if (refusedBy(sorted, undefined)) return true;
  if (api?.required === (false as unknown)) return false;
  // class-validator lets a missing nested object pass, which a field without `@IsOptional` does not mean.
  if (sorted.nested || sorted.rules.some((rule) => !rule.test && !rule.condition)) return true;
  return !rules.length && Boolean(field ?? api);
}

function isNullable(
  { field, api, plugin }: PropertyMetadata,
  sorted: PropertyRules,
  report: Report,
): boolean {
  const listsNull = sorted.rules.some(
    (rule) => !rule.each && rule.spec?.values?.(rule.constraints).includes(null),
  );
  if (!(field?.nullable ?? api?.nullable ?? plugin?.nullable ?? (sorted.declaresNull || listsNull)))
    return false;
  const skipsNull = sorted.skipsNull || sorted.conditional;
  const isRefusedByRules = !skipsNull && Boolean(sorted.nested ?? refusedBy(sorted, null));
  if (isRefusedByRules && field?.nullable)
    report('is nullable, but its rules refuse null. Add @IsOptional().');
  return !isRefusedByRules;
}

function restatesType({ spec, constraints }: Rule, shape: WireShape): boolean {
  const keywords = spec?.stated === 'exact' && spec.keywords?.(constraints, shape);
  return (
    Boolean(keywords) && !Object.keys(keywords as object).length && (spec?.kind ?? shape.kind) === shape.kind
  );
}

function findProblems(
  shape: WireShape,
  { nested }: PropertyRules,
  isTransformed: boolean,
  report: Report,
): void {
  const leaf = shape.items ?? shape;
  if (nested && !isTransformed && !leaf.dto && !leaf.union) {
    report(
      'has @ValidateNested, but its class is not known. Add @Type(() => TheClass), or remove it if the type is an interface.',
    );
  }
  for (const { keywords } of shape.items ? [shape, leaf] : [shape]) {
    const reason = keywords.multipleOf === 0 ? '@IsDivisibleBy ignores fractions' : contradiction(keywords);
    if (reason) report(`no value can pass, since ${reason}. Correct the rules.`);
  }
}
