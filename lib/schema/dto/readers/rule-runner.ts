import type { Type } from '@nestjs/common';
import { isRecord } from '../../../protocol/json.js';
import type { Fields } from '../../values.js';
import type { CheckRun } from './check-run.js';
import type { FieldValidation, ModelOf } from '../dto.model.js';
import type { Rule } from '../rules/rule.js';

/**
 * Runs a property's rules on a finished instance, as class-validator would. `unseen` is a value that no shape has
 * checked, so all its rules apply, and those of nested objects.
 */
export function runRules(field: FieldValidation, instance: Fields, unseen: boolean, run: CheckRun): void {
  const value = instance[field.property];
  for (const condition of field.conditions) if (!condition(instance, value)) return;
  const before = run.failures;
  const depth = run.path.length;
  if (field.key) run.path.push(field.key);
  for (const rule of unseen ? field.rules : field.deferred) {
    if (rule.condition && !rule.condition(instance, value)) continue;
    const elements = rule.each && elementsOf(value, field.record);
    if (elements) eachElement(elements, run, (element) => apply(rule, element, instance, value, run));
    else apply(rule, value, instance, value, run);
    if (run.failures > before) break;
  }
  if (unseen && field.nested && value !== undefined) runNested(value, field.record, field.nested, run);
  if (run.path.length > depth) run.path.pop();
}

function runNested(value: unknown, hasFreeKeys: boolean, modelOf: ModelOf, run: CheckRun): void {
  if (run.isTooDeep()) return;
  const elements = elementsOf(value, hasFreeKeys);
  if (elements) return eachElement(elements, run, (element) => runNested(element, false, modelOf, run));
  const type = isRecord(value) && (Object.getPrototypeOf(value) as object | null)?.constructor;
  if (!type || type.name === 'Object') return run.fail('must be an object of the declared class');
  const { fields, hidden } = modelOf(type as Type);
  for (const field of [...fields.map(({ validation }) => validation), ...hidden]) {
    if (field) runRules(field, value, true, run);
  }
}

type Elements = Iterable<[string | number, unknown]>;

function elementsOf(value: unknown, hasFreeKeys: boolean): Elements | undefined {
  if (Array.isArray(value) || value instanceof Map) return value.entries() as Elements;
  if (value instanceof Set) return [...value].entries();
  return hasFreeKeys && isRecord(value) ? Object.entries(value) : undefined;
}

function eachElement(elements: Elements, run: CheckRun, visit: (element: unknown) => void): void {
  for (const [step, element] of elements) {
    if (run.isFull) return;
    run.path.push(step);
    visit(element);
    run.path.pop();
  }
}

function apply(rule: Rule, element: unknown, instance: Fields, value: unknown, run: CheckRun): void {
  const verdict = rule.validate(element, instance, value);
  if (!verdict) run.fail(rule.failure(instance, value));
  else if (typeof (verdict as PromiseLike<unknown>).then === 'function') {
    run.failUnless(verdict as PromiseLike<unknown>, () => rule.failure(instance, value));
  }
}
