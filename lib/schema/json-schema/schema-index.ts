import type { JsonSchema } from '../schema.types.js';
import type { Fields } from '../values.js';
import { mapSubschemas } from './subschemas.js';

export type Subschema = JsonSchema | boolean;

const ROOT_URI = 'schema://root/';

export function parsePointer(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Knows where each subschema of one document is, and what its references point to. */
export class SchemaIndex {
  private readonly places = new Map<JsonSchema, { base: string; pointer: string }>();
  private readonly named = new Map<string, JsonSchema>();

  constructor(root: JsonSchema) {
    this.named.set(ROOT_URI, root);
    this.add(root, ROOT_URI, '');
  }

  /** A JSON Pointer, encoded as a URI fragment. */
  pointerTo(schema: JsonSchema): string | undefined {
    return this.places.get(schema)?.pointer;
  }

  /** What the schema's `$ref` points to, if it has one. */
  target(schema: JsonSchema): Subschema | undefined {
    const reference = schema.$ref ?? schema.$dynamicRef;
    if (typeof reference !== 'string') return undefined;
    const uri = resolve(reference, this.places.get(schema)?.base ?? ROOT_URI);
    const [document = '', fragment = ''] = uri.split('#');
    if (!fragment.startsWith('/')) return this.named.get(uri);
    return parsePointer(decodeURIComponent(fragment)).reduce<unknown>(
      (node, key) => (node as Fields | undefined)?.[key],
      this.named.get(document),
    ) as Subschema | undefined;
  }

  private add(schema: JsonSchema, base: string, pointer: string): void {
    if (typeof schema.$id === 'string') this.named.set((base = resolve(schema.$id, base)), schema);
    for (const anchor of [schema.$anchor, schema.$dynamicAnchor]) {
      if (typeof anchor === 'string') this.named.set(resolve(`#${anchor}`, base), schema);
    }
    this.places.set(schema, { base, pointer });
    mapSubschemas(schema, (child, step) => {
      const keys = step.map((key = '') =>
        encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1')),
      );
      this.add(child, base, `${pointer}/${keys.join('/')}`);
    });
  }
}

function resolve(reference: string, base: string): string {
  return (URL.canParse(reference, base) ? new URL(reference, base).href : reference).replace(/#$/, '');
}
