import {
  DefaultValuePipe,
  ParseArrayPipe,
  ParseBoolPipe,
  ParseDatePipe,
  ParseEnumPipe,
  ParseFloatPipe,
  ParseIntPipe,
  ParseUUIDPipe,
  ValidationPipe,
  type Type,
} from '@nestjs/common';
import type { ArgSpec } from '../schema.types.js';
import { annotationsOf, isJsonDefault } from './annotations.js';
import type { FieldModel, Hint, ModelOf, Report } from './dto.model.js';
import { createShape } from './wire-shape.js';
import { classHint, enumValues, fieldHint, initialHint, valuesHint } from './type-hints.js';

/** The fields that Nest's pipes keep their settings in. A pipe given as a class has none. */
interface PipeState {
  options?: { optional?: boolean; default?: unknown; items?: unknown; version?: string };
  enumType?: object;
  defaultValue?: unknown;
}

const PIPE_HINTS: [Type, (pipe: PipeState) => Hint | undefined][] = [
  [ParseIntPipe, () => ({ kind: 'integer' })],
  [ParseFloatPipe, () => ({ kind: 'number' })],
  [ParseBoolPipe, () => ({ kind: 'boolean' })],
  [ParseUUIDPipe, () => ({ kind: 'string', format: 'uuid' })],
  [ParseDatePipe, () => ({ kind: 'string', format: 'date-time' })],
  [ParseEnumPipe, ({ enumType }) => enumType && valuesHint(enumValues(enumType))],
  [ParseArrayPipe, ({ options }) => ({ kind: 'array', items: classHint(options?.items ?? String) })],
];

function is(pipe: object, type: Type): boolean {
  return pipe === type || pipe instanceof type || (pipe as Type).prototype instanceof type;
}

export function argField(arg: ArgSpec, modelOf: ModelOf, report: Report): FieldModel {
  const { name, options } = arg;
  const pipes = arg.pipes as readonly PipeState[];
  const fallback = pipes.find((pipe) => is(pipe, DefaultValuePipe));
  const parser = pipes
    .flatMap((pipe) => PIPE_HINTS.map(([type, hint]) => is(pipe, type) && hint(pipe)))
    .find(Boolean);
  const hint = fieldHint(options) ?? (parser || reflectedHint(arg) || initialHint(fallback?.defaultValue));
  const shape = createShape(hint ?? { kind: 'any' }, modelOf);
  if (!hint || (hint.kind === 'array' && !hint.items)) {
    report(
      `has no usable type. Give it one, such as @Arg('${name}', { type: ${hint ? '[String]' : 'String'} }).`,
    );
  }
  const version = pipes.find((pipe) => is(pipe, ParseUUIDPipe))?.options?.version;
  if (version && version !== 'all') shape.notes.push(`must be a UUID of version ${version}`);

  const annotations = annotationsOf(options);
  if (isJsonDefault(fallback?.defaultValue)) annotations.default = fallback?.defaultValue;
  const optional =
    options.optional ?? (fallback || pipes.some((pipe) => pipe.options?.optional || pipe.options?.default));
  return {
    property: name,
    key: name,
    shape,
    required: !optional,
    nullable: Boolean(options.nullable),
    annotations,
    keepsWireValue: pipes.some(
      (pipe) => is(pipe, ParseDatePipe) || (is(pipe, ParseArrayPipe) && pipe.options?.items),
    ),
  };
}

/** Behind a custom pipe, a class is what the pipe returns (an entity for an id), and not what the client sends. */
function reflectedHint({ reflectedType, pipes }: ArgSpec): Hint | undefined {
  const hint = classHint(reflectedType);
  const isConverted = pipes.some((pipe) => !is(pipe, DefaultValuePipe) && !is(pipe, ValidationPipe));
  return hint?.dto && isConverted ? undefined : hint;
}
