import { ElicitContext } from '../elicitation/elicit.context.js';
import type { RoundPolicy } from '../execution/entry.interface.js';
import type { Handler } from '../execution/handler.js';
import { DeclarationError } from '../discovery/boot-report.js';
import type { ToolOptions } from './tool.decorator.js';

function takesElicitContext({ declaration: { prototype, key } }: Handler): boolean {
  const types = Reflect.getOwnMetadata('design:paramtypes', prototype, key) as (
    { prototype?: unknown } | undefined
  )[];
  return types.some((type) => type === ElicitContext || type?.prototype instanceof ElicitContext);
}

export function roundPolicy(
  { annotations, confirm, idempotencyKey }: ToolOptions,
  handler: Handler,
): RoundPolicy {
  const type =
    idempotencyKey === undefined
      ? 'string'
      : handler.binder.input.jsonSchema.properties?.[idempotencyKey]?.type;
  if (type !== 'string' && type !== 'integer' && type !== 'number') {
    throw new DeclarationError(
      `idempotencyKey "${idempotencyKey}" is not a string or number argument. Name one that is.`,
    );
  }
  const repeatable = Boolean(annotations?.readOnlyHint || annotations?.idempotentHint);
  const keyed = idempotencyKey !== undefined;
  return {
    idempotencyKey,
    harmless: repeatable && !keyed,
    opaque: (keyed || Boolean(confirm)) && !repeatable && !takesElicitContext(handler),
  };
}
