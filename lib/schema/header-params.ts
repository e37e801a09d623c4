import { allSchemas } from './json-schema/subschemas.js';
import { SchemaError } from './schema.error.js';
import type { JsonSchema } from './schema.types.js';

const KEYWORD = 'x-mcp-header';
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_TYPES: unknown[] = ['string', 'integer', 'boolean'];

export interface HeaderParam {
  /** The name that follows `Mcp-Param-`. */
  header: string;
  path: string[];
}

/** The arguments that clients mirror in headers. Clients drop a tool whose annotations break the spec's rules. */
export function headerParams(root: JsonSchema): HeaderParam[] {
  const params: HeaderParam[] = [];
  const problems: string[] = [];
  for (const { schema, steps } of allSchemas(root)) {
    const header = schema[KEYWORD];
    if (header === undefined) continue;
    const path = steps.map(([keyword, name]) => (keyword === 'properties' ? name! : keyword));
    const refuse = (problem: string): number =>
      problems.push(`${path.join('.') || 'the root'}: ${KEYWORD} ${JSON.stringify(header)} ${problem}`);

    if (typeof header !== 'string' || !TOKEN.test(header)) {
      refuse('is not a header name. Use letters, digits and hyphens.');
      continue;
    }
    if (!steps.length || steps.some(([keyword]) => keyword !== 'properties')) {
      refuse('is not reached through properties alone. Move it out of any array, union or recursive type.');
    } else if (!HEADER_TYPES.includes(schema.type)) {
      refuse(
        'needs a string, integer or boolean that is not nullable. Change the type, or remove the header.',
      );
    }
    const twin = params.find((param) => param.header.toLowerCase() === header.toLowerCase());
    if (twin) refuse(`is already used by ${twin.path.join('.')}, ignoring case. Rename one.`);
    params.push({ header, path });
  }
  if (problems.length) throw new SchemaError(problems);
  return params;
}
