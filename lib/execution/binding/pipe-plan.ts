import { type PipeTransform, ValidationPipe } from '@nestjs/common';
import type { ClassTransformOptions } from 'class-transformer';
import type { ValidatorOptions } from 'class-validator';
import type { RuleSelection } from '../../schema/schema.types.js';
import type { Dependency } from '../nest/dependency.js';

export type Pipes = readonly Dependency<PipeTransform>[];

/** The app's pipes on either side of validation. */
export interface PipePlan {
  before: Pipes;
  after: Pipes;
  rules?: RuleSelection;
  /** A `ValidationPipe` strips what the DTO does not declare. */
  whitelist?: boolean;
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

function optionsOf<T>(pipes: Pipes, field: 'validatorOptions' | 'transformOptions'): T[] {
  return pipes
    .filter(({ sample }) => sample instanceof ValidationPipe)
    .map(({ sample }) => (Reflect.get(sample as object, field) ?? {}) as T);
}

/** A route must pass every `ValidationPipe`, so one with groups does not switch off the rules of one without. */
function selectRules(pipes: Pipes): RuleSelection | undefined {
  const validators = optionsOf<ValidatorOptions>(pipes, 'validatorOptions');
  const transformers = optionsOf<ClassTransformOptions>(pipes, 'transformOptions');
  const all = (test: (options: ValidatorOptions) => unknown): boolean =>
    validators.length > 0 && validators.every(test);
  const groups = validators.flatMap((options) => options.groups ?? []);
  const selection: RuleSelection = {
    groups,
    always: groups.length > 0 && validators.some((options) => options.always || !options.groups?.length),
    strictGroups: groups.length === 0 && all((options) => options.strictGroups),
    skipMissing: all((options) => options.skipMissingProperties || options.skipUndefinedProperties),
    transformGroups: transformers.flatMap((options) => options.groups ?? []),
    exposedOnly: transformers.some(
      (options) => options.excludeExtraneousValues || options.strategy === 'excludeAll',
    ),
    excludePrefixes: transformers.flatMap((options) => options.excludePrefixes ?? []),
    implicit: transformers.some((options) => options.enableImplicitConversion),
  };
  const stated = Object.entries(selection).filter(([, value]) => [value].flat().some(Boolean));
  return stated.length > 0 ? Object.fromEntries(stated) : undefined;
}

/**
 * Compiled validation takes the place of Nest's `ValidationPipe` and adopts its options: running both would apply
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
    whitelist: optionsOf<ValidatorOptions>(pipes, 'validatorOptions').some(({ whitelist }) => whitelist),
  };
}
