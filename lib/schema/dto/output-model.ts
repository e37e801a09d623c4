import type { Type } from '@nestjs/common';
import type { Fields } from '../values.js';
import { annotationsOf } from './annotations.js';
import { attempt } from './attempt.js';
import { readProperties, type PropertyMetadata } from './class-metadata.js';
import { documentedType } from './documented-type.js';
import type { DtoModel, FieldModel, Hint, ModelOf, Report } from './dto.model.js';
import { mergeKeywords } from './rules/keywords.js';
import { refusedBy, sortRules, type PropertyRules } from './rules/property-rules.js';
import { createShape, targetOf } from './wire-shape.js';
import { fieldHint, swaggerHint } from './type-hints.js';
import { wireType } from './wire-type.js';

const API_HIDDEN = 'swagger/apiModelPropertyHidden';

/** Structure only: a stored row that breaks a length or a pattern must not turn a finished write into an error. */
export function fillOutputModel(model: DtoModel, modelOf: ModelOf): void {
  const { type, problems } = model;
  const properties = readProperties(type, 'output', {});
  if (!properties.length) {
    problems.push(
      `${type.name}: no property has a decorator, so every result would be empty. Add @Field() to each.`,
    );
  }
  const sample = attempt(() => new type() as Fields);
  for (const meta of properties.filter(
    ({ property, excluded, valueless, api }) =>
      !excluded &&
      !valueless &&
      !api?.writeOnly &&
      !Reflect.getMetadata(API_HIDDEN, type.prototype as object, property),
  )) {
    const report = (problem: string): void => void problems.push(`${type.name}.${meta.property}: ${problem}`);
    const initial = sample && Object.hasOwn(sample, meta.property) ? sample[meta.property] : undefined;
    model.fields.push(outputField(type, meta, initial, modelOf, report));
  }
}

/** Adds what only swagger says of the objects in a property. */
export function withDocumented(hint: Hint, owner: Type, { api }: PropertyMetadata, report: Report): Hint {
  const { kind, dto, union, raw } = hint.items ?? hint;
  if (!api || (dto ?? union ?? raw) || !['any', 'object', 'array'].includes(kind)) return hint;
  const documented = documentedType(api, owner, report);
  const isItem = documented && hint.kind === 'array' && documented.kind !== 'array';
  return isItem ? { kind: 'array', items: documented } : (documented ?? hint);
}

function outputField(
  owner: Type,
  meta: PropertyMetadata,
  initial: unknown,
  modelOf: ModelOf,
  report: Report,
): FieldModel {
  const { property, key, field, api, plugin, transforms } = meta;
  const sorted = sortRules(meta.rules);
  // Rules describe the result of a transform that also runs on input, and of no other.
  const isConverted = transforms.some(
    ({ options }) => options?.toPlainOnly || (!sorted.rules.length && !sorted.nested),
  );
  const hint = isConverted ? convertedType(meta) : wireType(meta, sorted, initial, report);
  const shape = createShape(withDocumented(hint, owner, meta, report), modelOf);
  for (const rule of isConverted || sorted.conditional || shape.raw ? [] : sorted.rules) {
    const target = targetOf(shape, rule);
    const keywords = !rule.condition && rule.spec?.values && rule.spec.keywords?.(rule.constraints, target);
    if (keywords) mergeKeywords(target.keywords, keywords);
  }
  return {
    property,
    key,
    shape,
    required: initial === undefined && isRequired(meta, sorted),
    nullable: Boolean(field?.nullable ?? api?.nullable ?? plugin?.nullable ?? sorted.declaresNull),
    annotations: annotationsOf({ ...field, header: undefined }, api, plugin),
  };
}

function convertedType({ field, api, reflectedType }: PropertyMetadata): Hint {
  // Swagger fills in the reflected type, which is the one before the transform.
  const documented = api && (api.type !== reflectedType || api.isArray) ? swaggerHint(api) : undefined;
  return (field && fieldHint(field)) ?? documented ?? { kind: 'any' };
}

/** `@Expose` and `@Type` alone do not say that a value is always there. */
function isRequired({ field, api, plugin, restricted }: PropertyMetadata, sorted: PropertyRules): boolean {
  const documented: unknown = api?.required ?? plugin?.required;
  if (restricted || sorted.skipsMissing || sorted.conditional || documented === false) return false;
  return Boolean(field ?? api ?? plugin ?? sorted.nested ?? refusedBy(sorted, undefined));
}
