import { isRecord } from '../../protocol/json.js';
import type { ClientCapabilities, JsonObject } from '../../protocol/protocol.types.js';
import { describeIssues } from '../../schema/issues.js';
import type { InputSchema, JsonSchema } from '../../schema/schema.types.js';
import type {
  ElicitAnswer,
  FormQuestion,
  Root,
  SamplingRequest,
  SamplingResult,
  UrlQuestion,
} from '../elicit.types.js';
import { toFormSchema } from './form-schema.js';
import type { InputRequest } from '../conversation/transcript.js';

/** A value, or what to tell the user when asking again. */
type Reading<T> = { value: T } | { again: string };

export interface Question<T> {
  request: InputRequest;
  fields?: string[];
  acceptUnsolicited?: boolean;
  /** What the client would have to declare, if it has not. */
  missing(capabilities: ClientCapabilities): ClientCapabilities | undefined;
  read(response: JsonObject): Reading<T> | Promise<Reading<T>>;
}

const UNREADABLE = { again: 'The last answer could not be read.' };

function readAction<T>(
  { action }: JsonObject,
  accepted: () => Promise<Reading<ElicitAnswer<T>>>,
): ReturnType<Question<ElicitAnswer<T>>['read']> {
  if (action === 'accept') return accepted();
  return action === 'decline' || action === 'cancel' ? { value: { action } } : UNREADABLE;
}

function form(message: string, schema: JsonSchema): Omit<Question<unknown>, 'read'> {
  const requestedSchema = toFormSchema(schema);
  return {
    request: { method: 'elicitation/create', params: { mode: 'form', message, requestedSchema } },
    fields: Object.keys(requestedSchema.properties ?? {}),
    // An empty capability means forms only.
    missing: ({ elicitation }) =>
      isRecord(elicitation) && (elicitation.form || !elicitation.url)
        ? undefined
        : { elicitation: { form: {} } },
  };
}

export function formQuestion<T>(
  { message, acceptUnsolicited }: FormQuestion<T>,
  input: InputSchema,
): Question<ElicitAnswer<T>> {
  return {
    ...form(message, input.jsonSchema),
    acceptUnsolicited,
    read: (response) =>
      readAction(response, async () => {
        const checked = await input.check(input.repair(structuredClone(response.content as JsonObject)));
        if (checked.issues)
          return { again: `The last answer was not accepted:\n${describeIssues(checked.issues)}` };
        return { value: { action: 'accept', content: checked.value[0] as T } };
      }),
  };
}

/** Undefined for a response that says neither yes nor no. */
export function consentIn(response: unknown): boolean | undefined {
  if (!isRecord(response)) return undefined;
  const { action, content } = response;
  if (action === 'decline' || action === 'cancel') return false;
  const confirm = action === 'accept' && isRecord(content) ? content.confirm : undefined;
  return typeof confirm === 'boolean' ? confirm : undefined;
}

export function confirmQuestion(message: string): Question<boolean> {
  const requestedSchema = {
    type: 'object',
    properties: { confirm: { type: 'boolean', title: 'Confirm' } },
    required: ['confirm'],
  };
  return {
    ...form(message, requestedSchema),
    read: (response) => {
      const value = consentIn(response);
      return value === undefined ? UNREADABLE : { value };
    },
  };
}

export function urlQuestion({ message, url, completed }: UrlQuestion): Question<ElicitAnswer<undefined>> {
  const address = URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol))
    throw new Error('The "url" of a question must be an http or https URL.');
  if (address.username || address.password)
    throw new Error('The "url" of a question must hold no credentials, since the client sees it.');
  return {
    request: { method: 'elicitation/create', params: { mode: 'url', message, url: address.href } },
    fields: [],
    missing: ({ elicitation }) => (elicitation?.url ? undefined : { elicitation: { url: {} } }),
    read: (response) =>
      readAction(response, async () =>
        !completed || (await completed())
          ? { value: { action: 'accept', content: undefined } }
          : { again: 'This step is not complete yet.' },
      ),
  };
}

export function samplingQuestion(params: SamplingRequest): Question<SamplingResult> {
  const needed = {
    ...((params.tools ?? params.toolChoice) ? { tools: {} } : {}),
    ...((params.includeContext ?? 'none') === 'none' ? {} : { context: {} }),
  };
  const isBlock = (block: unknown): boolean => isRecord(block) && typeof block.type === 'string';
  return {
    request: { method: 'sampling/createMessage', params },
    missing: ({ sampling }) =>
      isRecord(sampling) && Object.keys(needed).every((key) => key in sampling)
        ? undefined
        : { sampling: needed },
    read: ({ role, content, model, stopReason }) =>
      (role === 'user' || role === 'assistant') &&
      typeof model === 'string' &&
      [content].flat().every(isBlock)
        ? { value: structuredClone({ role, content, model, stopReason }) as SamplingResult }
        : UNREADABLE,
  };
}

const isRoot = (root: unknown): root is Root =>
  isRecord(root) &&
  typeof root.uri === 'string' &&
  root.uri.startsWith('file://') &&
  (root.name === undefined || typeof root.name === 'string');

export const rootsQuestion: Question<Root[]> = {
  request: { method: 'roots/list', params: {} },
  missing: ({ roots }) => (roots ? undefined : { roots: {} }),
  read: ({ roots }) =>
    Array.isArray(roots) && roots.every(isRoot)
      ? { value: roots.map(({ uri, name }) => ({ uri, name })) }
      : UNREADABLE,
};
