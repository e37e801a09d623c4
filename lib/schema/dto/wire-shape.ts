import type { Check, DtoModel, Hint, ModelOf, WireShape } from './dto.model.js';
import { keywordChecks, mergeKeywords } from './rules/keywords.js';
import type { Rule } from './rules/rule.js';

export function createShape(hint: Hint, modelOf: ModelOf): WireShape {
  const { kind, collection, raw, dto, union, values, format } = hint;
  const items = hint.items ?? (kind === 'array' || collection ? { kind: 'any' } : undefined);
  const keywords = { ...(values?.length && { enum: values }), ...(format && { format }) };
  return {
    kind,
    collection,
    raw,
    items: items && createShape(items, modelOf),
    dto: dto && !union ? (hint.additions ?? []).map(modelOf).reduce(extend, modelOf(dto)) : undefined,
    anyOf: hint.anyOf?.map((variant) => createShape(variant, modelOf)),
    union: union && {
      ...union,
      variants: union.variants.map(({ name, dto }) => ({ name, dto: modelOf(dto) })),
    },
    keywords,
    checks: keywordChecks(keywords),
    notes: hint.note ? [hint.note] : [],
  };
}

/** Read late, since a class that contains itself is not filled yet. */
function extend(base: DtoModel, addition: DtoModel): DtoModel {
  return {
    ...base,
    get fields() {
      return [...new Map([...base.fields, ...addition.fields].map((field) => [field.key, field])).values()];
    },
    get problems() {
      return [...base.problems, ...addition.problems];
    },
  };
}

/** The shape that a rule applies to. */
export function targetOf(shape: WireShape, rule: Rule): WireShape {
  return (rule.each && shape.items) || shape;
}

/**
 * States a rule in the shape as far as JSON Schema can, and checks it there if the wire value is enough.
 * Returns false if the rule must still run on the finished instance.
 */
export function applyRule(shape: WireShape, rule: Rule): boolean {
  const { spec, test } = rule;
  const keywords = spec?.keywords?.(rule.constraints, shape);
  const isExact = keywords && spec?.stated === 'exact';
  if (!isExact && !(keywords && spec?.stated && !rule.hasOptions)) shape.notes.push(rule.describe());
  const message: Check['message'] = (value) => rule.failure({}, value);
  if (keywords) {
    mergeKeywords(shape.keywords, keywords);
    const speaksForItself = !rule.hasOwnMessage && spec?.stated;
    for (const check of keywordChecks(keywords))
      shape.checks.push(speaksForItself ? check : { ...check, message });
  }
  if (isExact) return true;
  // Other values change on their way in: a string becomes a Date, an object an instance.
  if (!test || !isScalarShape(shape)) return false;
  shape.checks.push({ test, message });
  return true;
}

export function isScalarShape({ kind }: WireShape): boolean {
  return kind === 'string' || kind === 'number' || kind === 'integer' || kind === 'boolean';
}
