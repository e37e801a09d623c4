import type { Type } from '@nestjs/common';
import { attempt, watched } from './attempt.js';
import { readProperties, type PropertyMetadata } from './class-metadata.js';
import type { Hint, Kind, Report } from './dto.model.js';
import type { PropertyRules } from './rules/property-rules.js';
import type { Rule } from './rules/rule.js';
import { siblingUnion } from './sibling-union.js';
import { classHint, fieldHint, initialHint, isNumeric, kindOfValues, swaggerHint } from './type-hints.js';

/** What is known about one value. `firm` sources must agree with the rules; `soft` ones only fill gaps. */
interface Evidence {
  rules: Rule[];
  firm: (Hint | undefined)[];
  soft: (Hint | undefined)[];
}

const agree = (a: Kind, b: Kind): boolean => a === b || (isNumeric(a) && isNumeric(b));

/** Decides a property's type on the wire from all that is declared about it. */
export function wireType(
  meta: PropertyMetadata,
  sorted: PropertyRules,
  initial: unknown,
  report: Report,
  siblings: readonly PropertyMetadata[] = [],
): Hint {
  const declared = meta.field && fieldHint(meta.field);
  // A transform may turn any type into the one that the rules want.
  if (declared && (declared.raw || meta.transforms.length)) return declared;
  const { rules, nested } = sorted;
  const typed = typeHint(meta, siblings, report);
  const documented = [meta.api, meta.plugin].map((api) => api && swaggerHint(api));
  const soft = [...documented, classHint(meta.reflectedType), initialHint(initial)].map(dropEmptyClass);
  const own = rules.filter((rule) => !rule.each);
  const each = rules.filter((rule) => rule.each);
  const container = decide({ rules: own, firm: [declared], soft }, report);
  const listsItems = each.length > 0 || nested?.each === true;
  const isMap = container.collection === 'map';
  const isRecord = container.kind === 'object' && listsItems && !container.dto;

  if (container.kind === 'any' && nested?.each && meta.reflectedType === Object) {
    report('may be a list or a record. Add @IsArray() or @IsObject().');
  }
  if (container.kind !== 'array' && !isMap && !isRecord && !(container.kind === 'any' && listsItems)) {
    return typed || each.length ? decide({ rules, firm: [declared, typed], soft }, report) : container;
  }
  const items = decide(
    {
      rules: each,
      firm: [declared?.items, typed?.collection || typed?.kind === 'array' ? undefined : typed],
      soft: soft.map((hint) => dropEmptyClass(hint?.items)),
    },
    report,
  );
  // Array rules refuse a Set.
  const keepsCollection = isMap || !own.some((rule) => rule.spec?.kind === 'array');
  const collection = keepsCollection ? container.collection : undefined;
  return { kind: isMap || isRecord ? 'object' : 'array', collection, items };
}

function decide({ rules, firm, soft }: Evidence, report: Report): Hint {
  const claims: { source: string; kind: Kind; optional: boolean }[] = [];
  for (const { name, spec, constraints, condition } of rules) {
    const kind = spec?.kind ?? (spec?.values && kindOfValues(spec.values(constraints)));
    if (kind) claims.push({ source: `the rule ${name}`, kind, optional: Boolean(condition) });
  }
  for (const hint of firm)
    if (hint) claims.push({ source: 'its declared type', kind: hint.kind, optional: false });
  const binding = claims.filter((claim) => !claim.optional);
  const first = binding[0] ?? claims.find((claim) => claims.every(({ kind }) => agree(kind, claim.kind)));
  const clash = first && binding.find((claim) => !agree(claim.kind, first.kind));
  if (clash) {
    report(
      `no value can pass, since ${first.source} wants ${first.kind} and ${clash.source} wants ${clash.kind}. ` +
        'Remove one, or add { each: true } to a rule that is meant for the items.',
    );
  }
  // Rules that allow several kinds, such as a mixed enum, must not be narrowed by a weak hint.
  if (!first && (claims.length || rules.some((rule) => rule.spec?.values))) return { kind: 'any' };
  const hints = [...firm, ...soft].filter((hint) => hint !== undefined);
  const kind = first?.kind ?? hints[0]?.kind ?? 'any';
  const matching = hints.filter((hint) => agree(hint.kind, kind));
  const merged = matching.reduceRight<Hint>((all, hint) => Object.assign(all, hint), { kind });
  const instanceOf = rules.find((rule) => rule.spec && rule.name === 'isInstance')?.constraints[0];
  if (kind === 'any' && instanceOf) return dropValueObject(classHint(instanceOf)) ?? merged;
  if (rules.some((rule) => rule.spec?.values)) delete merged.values;
  const isInteger = isNumeric(kind) && [...binding, ...matching].some((claim) => claim.kind === 'integer');
  merged.kind = isInteger ? 'integer' : kind;
  return merged;
}

function typeHint(
  meta: PropertyMetadata,
  siblings: readonly PropertyMetadata[],
  report: Report,
): Hint | undefined {
  const { typed, property } = meta;
  if (!typed) return undefined;
  const { discriminator, keepDiscriminatorProperty = false } = typed.options ?? {};
  if (discriminator) {
    const variants = discriminator.subTypes.map(({ name, value }) => ({ name, dto: value as Type }));
    return {
      kind: 'object',
      union: { tag: discriminator.property, keepTag: keepDiscriminatorProperty, variants },
    };
  }
  if (!typed.typeFunction) return undefined;
  // Any look at the value means that the class is not known until a call arrives.
  const looked = new Set<unknown>();
  const object = watched({}, looked);
  const type: unknown = attempt(() => typed.typeFunction({ object, newObject: object, property }));
  const tag = looked.size === 1 && siblings.find((one) => one !== meta && looked.has(one.key));
  const union = tag && siblingUnion(meta, tag);
  if (union) return union;
  if (looked.size) report('@Type picks its class from the value. Use its discriminator option.');
  else if (!type) report('@Type gives no class. Check for a circular import.');
  return dropValueObject(classHint(type));
}

/** `Decimal`, `ObjectId` and the like travel as what their `toJSON` gives, not as their fields. */
function dropValueObject(hint: Hint | undefined): Hint | undefined {
  return hint?.dto && 'toJSON' in hint.dto.prototype ? dropEmptyClass(hint) : hint;
}

/** A class with no declared property, such as a driver's id type, says nothing about the wire. */
function dropEmptyClass(hint: Hint | undefined): Hint | undefined {
  return hint?.dto && !readProperties(hint.dto, 'output', {}).length ? undefined : hint;
}
