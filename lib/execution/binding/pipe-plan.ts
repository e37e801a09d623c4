import { type PipeTransform, ValidationPipe } from '@nestjs/common';
import type { RuleSelection } from '../../schema/schema.types.js';
import type { Dependency } from '../nest/dependency.js';

export type Pipes = readonly Dependency<PipeTransform>[];

/** The app's pipes on either side of validation. */
export interface PipePlan {
  before: Pipes;
  after: Pipes;
  rules?: RuleSelection;
}

function isStock({ sample }: Dependency<PipeTransform>): boolean {
  const stock = ValidationPipe.prototype as object;
  // Read from the prototype, since an instrumented pipe is a proxy that wraps its methods.
  const inherits = (key: string): boolean =>
    !Object.hasOwn(sample as object, key) &&
    Reflect.get(Object.getPrototypeOf(sample) as object, key) === Reflect.get(stock, key);
  return (
    sample instanceof ValidationPipe &&
    ['transform', 'validate'].every(inherits) &&
    !Reflect.get(sample, 'expectedType')
  );
}

/** A route must pass every `ValidationPipe`, so one with groups does not switch off the rules of one without. */
function selectRules(pipes: Pipes): RuleSelection | undefined {
  const selections = pipes
    .filter(({ sample }) => sample instanceof ValidationPipe)
    .map(({ sample }) => (Reflect.get(sample as object, 'validatorOptions') ?? {}) as RuleSelection);
  const groups = selections.flatMap((selection) => selection.groups ?? []);
  const always = selections.some((selection) => selection.always || !selection.groups?.length);
  if (groups.length > 0) return { groups, always };
  return selections.length > 0 && selections.every(({ strictGroups }) => strictGroups)
    ? { strictGroups: true }
    : undefined;
}

/**
 * Compiled validation takes the place of Nest's `ValidationPipe` and adopts its groups: running both would apply
 * each `@Transform` twice. With no such pipe, validation comes after the global pipes.
 */
export function planPipes(global: Pipes, local: Pipes): PipePlan {
  const pipes = [...global, ...local];
  const last = pipes.findLastIndex(({ sample }) => sample instanceof ValidationPipe);
  const split = last < 0 ? global.length : last + 1;
  return {
    before: pipes.slice(0, split).filter((pipe) => !isStock(pipe)),
    after: pipes.slice(split),
    rules: selectRules(pipes),
  };
}
