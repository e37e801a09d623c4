import { ValidationTypes } from 'class-validator';
import type { Condition } from '../dto.model.js';
import { Rule, type RuleMetadata } from './rule.js';

/** A property's class-validator metadata, sorted by what it does. */
export interface PropertyRules {
  rules: Rule[];
  conditions: Condition[];
  /** The conditions let a missing value pass. */
  skipsMissing: boolean;
  /** The conditions let null pass. */
  skipsNull: boolean;
  /** A condition exists for null alone, which is how a DTO declares a nullable field. */
  declaresNull: boolean;
  /** The conditions that cannot be understood at boot, if there are any. */
  conditional?: Condition[];
  nested?: { each: boolean };
}

// `(_, value) => value !== undefined`, which `PartialType` writes too, `(dto) => dto.note !== null` and the like.
const VALUE_GUARD = /^\(?(\w+)(?:,\s*(\w+))?\)?\s*=>\s*([\w.]+)\s*(!==?)\s*(undefined|void 0|null)$/;
// Before 0.14.2, `@IsOptional` had no name.
const UNNAMED_OPTIONAL = 'object[propertyName] !== null && object[propertyName] !== undefined';

export function sortRules(metadatas: readonly RuleMetadata[]): PropertyRules {
  const sorted: PropertyRules = {
    rules: [],
    conditions: [],
    skipsMissing: false,
    skipsNull: false,
    declaresNull: false,
  };
  for (const metadata of metadatas) {
    if (metadata.type === ValidationTypes.CONDITIONAL_VALIDATION) addCondition(sorted, metadata);
    else if (metadata.type === ValidationTypes.NESTED_VALIDATION)
      sorted.nested = { each: Boolean(metadata.each) };
    else if (metadata.constraintCls) sorted.rules.push(...Rule.from(metadata));
  }
  return sorted;
}

function addCondition(sorted: PropertyRules, { name, constraints, propertyName }: RuleMetadata): void {
  const condition = constraints[0] as Condition;
  const source = String(condition);
  const [, object, value, subject, operator, blank] = VALUE_GUARD.exec(source) ?? [];
  const skipped = (subject === value || subject === `${object}.${propertyName}`) && blank;
  sorted.conditions.push(condition);
  if (name === 'isOptional' || source.includes(UNNAMED_OPTIONAL) || (skipped && operator === '!='))
    sorted.skipsMissing = sorted.skipsNull = true;
  else if (skipped === 'null') sorted.skipsNull = sorted.declaresNull = true;
  else if (skipped) sorted.skipsMissing = true;
  else (sorted.conditional ??= []).push(condition);
}

/** The first built-in rule that always refuses this value. */
export function refusedBy({ rules, conditional }: PropertyRules, value: unknown): Rule | undefined {
  if (conditional) return undefined;
  return rules.find(({ test, condition, each, spec }) => {
    if (!test || condition || (spec?.kind === 'date' && value)) return false;
    if (each && typeof value === 'object' && value)
      return Array.isArray(value) && !value.every((one) => test(one));
    return !test(value);
  });
}

/** The only values that the rules let pass, if they list them. */
export function listedValues(metadatas: readonly RuleMetadata[]): readonly unknown[] | undefined {
  const { rules, conditional } = sortRules(metadatas);
  if (conditional) return undefined;
  for (const { spec, each, condition, constraints } of rules) {
    if (each || condition) continue;
    if (spec?.values) return spec.values(constraints);
    if (spec?.kind === 'boolean') return [true, false];
  }
  return undefined;
}
