import type { Type } from '@nestjs/common';
import { TransformationType, type TransformFnParams, type TransformOptions } from 'class-transformer';
import { getMetadataStorage, type MetadataStorage, ValidationTypes } from 'class-validator';
import type { FieldMarker } from '../field.decorator.js';
import type { FieldOptions, JsonSchema, RuleSelection } from '../schema.types.js';
import { transformerMetadata } from '../transformer-metadata.js';
import type { RuleMetadata } from './rules/rule.js';
import { RULES } from './rules/rule-table.js';

type Direction = 'input' | 'output';

/** What all decorators say about one property. */
export interface PropertyMetadata {
  property: string;
  key: string;
  /** The selected rules. */
  rules: RuleMetadata[];
  /** It has rules, selected or not. */
  hasRules: boolean;
  field?: FieldOptions;
  api?: JsonSchema;
  plugin?: JsonSchema;
  reflectedType: unknown;
  typed?: ReturnType<typeof transformerMetadata.findTypeMetadata>;
  /** class-transformer would make an instance of its class. */
  converted: boolean;
  transforms: { transformFn: (params: TransformFnParams) => unknown; options?: TransformOptions }[];
  /** It only holds rules about the whole object: they were put on the class, or its type is `undefined`. */
  valueless: boolean;
  exposed: boolean;
  /** `@Expose` names groups or versions. */
  restricted: boolean;
  excluded: boolean;
}

type ByClass<T> = Map<unknown, T>;
type PluginClass = { _OPENAPI_METADATA_FACTORY?: () => Record<string, JsonSchema> };

export const API_PROPERTY = 'swagger/apiModelProperties';
const TRANSFORMER_MAPS = ['_exposeMetadatas', '_typeMetadatas', '_transformMetadatas'] as const;

const SKIP_MISSING = {
  type: ValidationTypes.CONDITIONAL_VALIDATION,
  constraints: [(_: object, value: unknown): boolean => value !== undefined],
} as RuleMetadata;

/** Every property that a decorator or the swagger plugin declares, those of base classes first. */
export function readProperties(
  type: Type,
  direction: Direction,
  selection: RuleSelection,
): PropertyMetadata[] {
  const lineage = lineageOf(type);
  const storage = storageOf(lineage);
  const {
    always = false,
    strictGroups = false,
    groups,
    transformGroups = [],
    excludePrefixes = [],
  } = selection;
  const isInGroup = (options?: { groups?: string[] }): boolean =>
    !options?.groups?.length || options.groups.some((group) => transformGroups.includes(group));
  const selected = storage.getTargetValidationMetadatas(type, '', always, strictGroups, groups);
  const rules = storage.groupByPropertyName(selected);
  const ruled = new Set<string>();
  for (const own of storage.byClass.values()) for (const rule of own) ruled.add(String(rule.propertyName));
  const plugin = pluginMetadata(lineage);
  const prototype = type.prototype as object;
  const documented = (Reflect.getMetadata(`${API_PROPERTY}Array`, prototype) ?? []) as string[];
  const names = new Set([
    ...ruled,
    ...documented.map((name) => name.slice(1)),
    ...plugin.keys(),
    ...transformedProperties(lineage),
  ]);
  const way = direction === 'input' ? TransformationType.PLAIN_TO_CLASS : TransformationType.CLASS_TO_PLAIN;
  const exposed = new Set(transformerMetadata.getExposedProperties(type, way));
  const excluded = new Set(transformerMetadata.getExcludedProperties(type, way));
  const exposedOnly = selection.exposedOnly || transformerMetadata.getStrategy(type) === 'excludeAll';

  return [...names].map((property) => {
    const toClass = transformerMetadata.findTransformMetadatas(
      type,
      property,
      TransformationType.PLAIN_TO_CLASS,
    );
    const markers = toClass.map(({ options }) => options as FieldMarker).filter((options) => options?.field);
    const transforms =
      direction === 'input' ? toClass : transformerMetadata.findTransformMetadatas(type, property, way);
    const typed = transformerMetadata.findTypeMetadata(type, property) as PropertyMetadata['typed'];
    const expose = transformerMetadata.findExposeMetadata(type, property)?.options ?? {};
    const own = Object.hasOwn(rules, property) ? (rules[property] ?? []) : [];
    const skipsMissing =
      selection.skipMissing && own.length > 0 && !own.some(({ type }) => type === ValidationTypes.IS_DEFINED);
    return {
      property,
      key: ((direction === 'output' || exposed.has(property)) && expose.name) || property,
      rules: skipsMissing ? [...own, SKIP_MISSING] : own,
      hasRules: ruled.has(property),
      field: markers.reduce<FieldOptions | undefined>((all, { field }) => ({ ...all, ...field }), undefined),
      api: documented.length
        ? (Reflect.getMetadata(API_PROPERTY, prototype, property) as JsonSchema | undefined)
        : undefined,
      plugin: plugin.get(property),
      reflectedType:
        (Reflect.getMetadata('design:type', prototype, property) as unknown) ??
        (typed?.reflectedType as unknown) ??
        markers.at(-1)?.reflectedType,
      typed,
      converted: Boolean(typed ?? selection.implicit),
      transforms: transforms.filter(({ options }) => isInGroup(options)),
      valueless:
        own.some(({ propertyName }) => !propertyName) ||
        (!typed && !markers.length && isTypedUndefined(prototype, property, own)),
      exposed: exposed.has(property),
      restricted: Boolean(!isInGroup(expose) || (direction === 'output' && (expose.since ?? expose.until))),
      excluded:
        excluded.has(property) ||
        (exposedOnly && !exposed.has(property)) ||
        excludePrefixes.some((prefix) => property.startsWith(prefix)),
    };
  });
}

/** A circular import is reflected as `undefined` too, but then some rule says what the value is. */
function isTypedUndefined(prototype: object, property: string, rules: RuleMetadata[]): boolean {
  return (
    Reflect.hasMetadata('design:type', prototype, property) &&
    Reflect.getMetadata('design:type', prototype, property) === undefined &&
    rules.some(({ constraintCls }) => constraintCls) &&
    rules.every(({ type, name }) => type !== ValidationTypes.NESTED_VALIDATION && !RULES.has(name ?? ''))
  );
}

export function lineageOf(type: Type): Type[] {
  const parent = Object.getPrototypeOf(type) as Type;
  return parent.prototype ? [...lineageOf(parent), type] : [type];
}

/** class-validator scans every class it knows for base classes, so it is shown only the ones that matter. */
function storageOf(lineage: Type[]): MetadataStorage & { byClass: ByClass<RuleMetadata[]> } {
  const storage = getMetadataStorage();
  const all = (storage as unknown as { validationMetadatas: ByClass<RuleMetadata[]> }).validationMetadatas;
  const byClass = new Map(lineage.map((type) => [type, all.get(type) ?? []]));
  return Object.assign(Object.create(storage) as MetadataStorage, { validationMetadatas: byClass, byClass });
}

function transformedProperties(lineage: Type[]): string[] {
  const maps = transformerMetadata as unknown as Record<string, ByClass<Map<string | undefined, unknown>>>;
  return lineage
    .flatMap((type) => TRANSFORMER_MAPS.flatMap((name) => [...(maps[name]?.get(type)?.keys() ?? [])]))
    .filter((property) => property !== undefined);
}

function pluginMetadata(lineage: Type[]): Map<string, JsonSchema> {
  const owners = lineage.filter((type) => Object.hasOwn(type, '_OPENAPI_METADATA_FACTORY')) as PluginClass[];
  return new Map(owners.flatMap((type) => Object.entries(type._OPENAPI_METADATA_FACTORY?.() ?? {})));
}
