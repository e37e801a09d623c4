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
  /** A condition cannot be understood at boot. */
  conditional: boolean;
  nested?: { each: boolean };
}

// `(_, value) => value !== undefined`, which `PartialType` writes too, and its twin for null.
const VALUE_GUARD = /^\(\w+,\s*(\w+)\)\s*=>\s*\1\s*!==\s*(undefined|void 0|null)$/;
// Before 0.14.2, `@IsOptional` had no name.
const UNNAMED_OPTIONAL = 'object[propertyName] !== null && object[propertyName] !== undefined';

export function sortRules(metadatas: readonly RuleMetadata[]): PropertyRules {
  const sorted: PropertyRules = {
    rules: [],
    conditions: [],
    skipsMissing: false,
    skipsNull: false,
    declaresNull: false,
    conditional: false,
  };
  for (const metadata of metadatas) {
    if (metadata.type === ValidationTypes.CONDITIONAL_VALIDATION) addCondition(sorted, metadata);
    else if (metadata.type === ValidationTypes.NESTED_VALIDATION)
      sorted.nested = { each: Boolean(metadata.each) };
    else if (metadata.constraintCls) sorted.rules.push(...Rule.from(metadata));
  }
  return sorted;
}

function addCondition(sorted: PropertyRules, { name, constraints }: RuleMetadata): void {
  const condition = constraints[0] as Condition;
  const source = String(condition);
  const skipped = VALUE_GUARD.exec(source)?.[2];
  sorted.conditions.push(condition);
  if (name === 'isOptional' || source.includes(UNNAMED_OPTIONAL))
    sorted.skipsMissing = sorted.skipsNull = true;
  else if (skipped === 'null') sorted.skipsNull = sorted.declaresNull = true;
  else if (skipped) sorted.skipsMissing = true;
  else sorted.conditional = true;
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
