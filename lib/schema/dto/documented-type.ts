import type { Type } from '@nestjs/common';
import { isRecord } from '../../protocol/json.js';
import type { JsonSchema } from '../schema.types.js';
import { API_PROPERTY } from './class-metadata.js';
import type { Hint, Report } from './dto.model.js';
import { swaggerHint } from './type-hints.js';

const EXTRA_MODELS = 'swagger/apiExtraModels';

function schemaName(type: Type): string {
  const named = Reflect.getOwnMetadata('swagger/apiSchema', type) as { name?: string }[] | undefined;
  return named?.at(-1)?.name ?? type.name;
}

/** The objects that `@ApiProperty` describes by `properties` or `$ref`, so that a result is reduced to them. */
export function documentedType(api: JsonSchema, owner: Type, report: Report): Hint | undefined {
  const models = [owner, ...((Reflect.getMetadata(EXTRA_MODELS, owner) ?? []) as Type[])];

  function referenced($ref: string): Hint | undefined {
    const name = $ref.slice($ref.lastIndexOf('/') + 1);
    // In swagger 11, `refs()` ignores the name that `@ApiSchema` gives.
    const dto =
      models.find((model) => model && schemaName(model) === name) ??
      models.find((model) => model?.name === name);
    if (!dto)
      report(`its $ref names ${name}, whose fields are unknown. Add @ApiExtraModels(${name}) to this class.`);
    return dto && { kind: 'object', dto };
  }

  function inline({ properties = {}, required, additionalProperties }: JsonSchema): Hint | undefined {
    const names = Object.keys(properties);
    if (names.length === 0) {
      const items = isRecord(additionalProperties) ? read(additionalProperties) : undefined;
      return items && { kind: 'object', items };
    }
    if (additionalProperties) return undefined;
    class Inline {}
    Object.defineProperty(Inline, 'name', { value: owner.name });
    Reflect.defineMetadata(EXTRA_MODELS, models, Inline);
    const listed = names.map((name) => `:${name}`);
    Reflect.defineMetadata(`${API_PROPERTY}Array`, listed, Inline.prototype);
    for (const [name, schema] of Object.entries(properties)) {
      const own = { ...schema, required: Array.isArray(required) && required.includes(name) };
      Reflect.defineMetadata(API_PROPERTY, own, Inline.prototype, name);
    }
    return { kind: 'object', dto: Inline };
  }

  function either(schemas: JsonSchema[]): Hint | undefined {
    const hints = schemas.map(read);
    if (!hints.some(Boolean)) return undefined;
    const scalar = (schema: JsonSchema): Hint =>
      swaggerHint(schema) ?? { kind: 'any', raw: schema.type === 'null' ? { type: 'null' } : undefined };
    return { kind: 'any', anyOf: hints.map((hint, index) => hint ?? scalar(schemas[index]!)) };
  }

  function read(schema: JsonSchema): Hint | undefined {
    if (isRecord(schema.items)) return listOf(read(schema.items));
    const { allOf = [], oneOf, anyOf = oneOf } = schema as Record<string, JsonSchema[] | undefined>;
    const parts = [
      typeof schema.$ref === 'string' ? referenced(schema.$ref) : undefined,
      ...allOf.map(read),
      inline(schema),
      anyOf && either(anyOf),
    ].filter((part) => part !== undefined);
    const hint = parts.length ? parts.reduce(both) : undefined;
    return schema.isArray ? listOf(hint) : hint;
  }

  return read(api);
}

const listOf = (items: Hint | undefined): Hint | undefined => items && { kind: 'array', items };

function both(a: Hint, b: Hint): Hint {
  if (a.anyOf) return { kind: 'any', anyOf: a.anyOf.map((variant) => both(variant, b)) };
  if (b.anyOf) return { kind: 'any', anyOf: b.anyOf.map((variant) => both(a, variant)) };
  if (!a.dto || !b.dto) return b;
  return { ...a, additions: [...(a.additions ?? []), b.dto, ...(b.additions ?? [])] };
}
