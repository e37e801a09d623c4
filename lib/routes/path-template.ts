import type { PathVariable } from '../execution/binding/route-parameters.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import { ToolError } from '../tools/tool.error.js';

/** Literal segments and `:name`, then perhaps one that is optional or a wildcard, in Express's or Fastify's notation. */
const FILLABLE = /^((?:\/(?::\w+|[\w.~@-]*))*?)(\/:\w+\?|\/\*\w+|\{\/[:*]\w+\}|\/\{[:*]\w+\})?$/;
const VARIABLE = /(\{?\/\{?)([:*])(\w+)([?}]?)/g;

export const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export const invalidArguments = (problem: string): ToolError =>
  new ToolError(`Invalid arguments:\n${problem}`);

function segment(name: string, value: unknown): string {
  const text = value === undefined || typeof value === 'object' ? '' : textOf(value);
  if (/^\.{0,2}$|\p{Surrogate}/u.test(text))
    throw invalidArguments(`${name}: must be a number or well-formed text, and not empty, "." or ".."`);
  return encodeURIComponent(text);
}

/** Undefined for a path that values could fill in more than one way, or not by name. */
export function variablesOf(path: string): PathVariable[] | undefined {
  if (!FILLABLE.test(path)) return undefined;
  const variables = [...path.matchAll(VARIABLE)].map(([, , kind, name, ending]) => ({
    name: name as string,
    optional: ending !== '',
    repeated: kind === '*',
  }));
  return new Set(variables.map(({ name }) => name)).size === variables.length ? variables : undefined;
}

/** Each value stays inside its segment. Throws a `ToolError` for one that cannot. */
export function fillPath(path: string, args: JsonObject): string {
  const filled = path.replace(
    VARIABLE,
    (_all, opening: string, kind: string, name: string, ending: string) => {
      const value = args[name] ?? undefined;
      const items: unknown[] = kind === '*' && Array.isArray(value) ? value : [value];
      if (ending && (value === undefined || items.length === 0)) return opening === '/{' ? '/' : '';
      return `/${items.map((item) => segment(name, item)).join('/') || segment(name, '')}`;
    },
  );
  return filled || '/';
}

/** Whether `other` spells out a segment that `path` leaves to an argument. */
export function isChosenByArgument(path: string, other: string): boolean {
  const ours = path.replace('{/', '/{').split('/');
  const rest = ours.findIndex((part) => part.includes('*'));
  return other
    .split('/')
    .some(
      (part, index) =>
        /^[^:*{(]+$/.test(part) && (/[:*]/.test(ours[index] ?? '') || (rest >= 0 && index > rest)),
    );
}
