import { JsonValidator } from '../json-schema/json-validator.js';
import { SchemaError } from '../schema.error.js';
import type { JsonSchema } from '../schema.types.js';
import type { DtoModel, FieldModel, WireShape } from './dto.model.js';

interface Tag {
  key: string;
  name: string;
}

interface Definition {
  /** Set once the class is met inside itself. */
  name?: string;
  schema?: JsonSchema;
}

/** Writes one schema document. Everything is inlined but the classes that contain themselves. */
export class SchemaRenderer {
  private readonly definitions = new Map<DtoModel, Map<string, Definition>>();
  private readonly $defs: Record<string, JsonSchema> = {};
  private readonly problems = new Set<string>();

  /** The properties of all the models in one object. Throws the problems of every class it reaches. */
  document(models: readonly DtoModel[], asList = false): JsonSchema {
    const object = this.object(models);
    if (this.problems.size) throw new SchemaError([...this.problems]);
    const root = asList ? { type: 'array', items: object } : object;
    return Object.keys(this.$defs).length ? { ...root, $defs: this.$defs } : root;
  }

  private object(models: readonly DtoModel[], tag?: Tag): JsonSchema {
    const properties = new Map<string, JsonSchema>();
    const owners = new Map<string, string>();
    const required = tag ? [tag.key] : [];
    if (tag) properties.set(tag.key, { type: 'string', enum: [tag.name] });
    for (const { type, fields, problems } of models) {
      for (const problem of problems) this.problems.add(problem);
      for (const field of fields.filter(({ key }) => key !== tag?.key)) {
        const { key, property } = field;
        const owner = type === Object ? `@Arg('${key}')` : `${type.name}.${property}`;
        if (owners.has(key))
          this.problems.add(`${owner}: "${key}" is also claimed by ${owners.get(key)}. Rename one.`);
        if (key === '__proto__') this.problems.add(`${owner}: "__proto__" cannot be a key. Rename it.`);
        for (const problem of rawProblems(field.shape.raw)) this.problems.add(`${owner}: ${problem}`);
        owners.set(key, owner);
        properties.set(key, this.field(field));
        if (field.required) required.push(key);
      }
    }
    return {
      type: 'object',
      properties: Object.fromEntries(properties),
      ...(required.length && { required }),
      additionalProperties: false,
    };
  }

  private field({ shape, nullable, annotations }: FieldModel): JsonSchema {
    const value = this.shape(shape);
    const schema = { ...(nullable ? { anyOf: [value, { type: 'null' }] } : value), ...annotations };
    const notes = [...shape.notes, ...(shape.items?.notes ?? []).map((note) => `each item: ${note}`)];
    if (!notes.length) return schema;
    const sentences = [...new Set(notes)].map((note) =>
      sentence(note.charAt(0).toUpperCase() + note.slice(1)),
    );
    if (schema.description) sentences.unshift(sentence(schema.description));
    return { ...schema, description: sentences.join(' ') };
  }

  private shape({ kind, raw, dto, union, anyOf: variants, items, keywords }: WireShape): JsonSchema {
    if (raw) return raw;
    if (variants) return { anyOf: variants.map((variant) => this.shape(variant)) };
    if (dto) return { ...this.reference(dto), ...keywords };
    if (union?.isOutside) {
      const anyOf = union.variants.map(({ name, dto }) => ({
        ...this.reference(dto),
        description: `When ${union.tag} is ${JSON.stringify(name)}.`,
      }));
      return { anyOf };
    }
    if (union)
      return { anyOf: union.variants.map(({ name, dto }) => this.reference(dto, { key: union.tag, name })) };
    if (kind === 'date') return { type: 'string', format: 'date-time', ...keywords };
    const members = items && { [kind === 'array' ? 'items' : 'additionalProperties']: this.shape(items) };
    return { ...(kind !== 'any' && { type: kind }), ...members, ...keywords };
  }

  private reference(model: DtoModel, tag?: Tag): JsonSchema {
    const variants = this.definitions.get(model) ?? new Map<string, Definition>();
    this.definitions.set(model, variants);
    const id = JSON.stringify(tag ?? null);
    let definition = variants.get(id);
    if (!definition) {
      variants.set(id, (definition = {}));
      definition.schema = this.object([model], tag);
      if (definition.name) this.$defs[definition.name] = definition.schema;
    }
    if (definition.schema && !definition.name) return definition.schema;
    definition.name ??= this.reserveName(model);
    return { $ref: `#/$defs/${definition.name}` };
  }

  private reserveName({ type }: DtoModel): string {
    const base = type.name.replace(/\W/g, '') || 'Object';
    let name = base;
    for (let count = 2; name in this.$defs; count++) name = `${base}${count}`;
    this.$defs[name] = {};
    return name;
  }
}

function rawProblems(raw: JsonSchema | undefined): readonly string[] {
  if (!raw) return [];
  if (JSON.stringify(raw).includes('"$ref":'))
    return ['a $ref would point into the whole schema. Inline it.'];
  try {
    new JsonValidator(raw, { maxIssues: 1 }).assertCompiles();
    return [];
  } catch (error) {
    return (error as SchemaError).problems;
  }
}

const sentence = (text: string): string => (/[.!?]\s*$/.test(text) ? text : `${text}.`);
