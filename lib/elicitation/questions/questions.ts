import { isRecord } from '../../protocol/json.js';
import type { ClientCapabilities, JsonObject } from '../../protocol/protocol.types.js';
import { losesDigits } from '../../protocol/rounded-numbers.js';
import { describeIssues, roundingIssue } from '../../schema/issues.js';
import type { InputSchema, Issue, JsonSchema } from '../../schema/schema.types.js';
import { cached } from '../../schema/values.js';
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

const CONFIRM_FORM = toFormSchema({
  properties: { confirm: { type: 'boolean', title: 'Confirm' } },
  required: ['confirm'],
});
const forms = new WeakMap<InputSchema, JsonSchema>();

function form<T>(message: string, requestedSchema: JsonSchema, read: Question<T>['read']): Question<T> {
  return {
    read,
    request: { method: 'elicitation/create', params: { mode: 'form', message, requestedSchema } },
    fields: Object.keys(requestedSchema.properties ?? {}),
    // An empty capability means forms only.
    missing: ({ elicitation }) =>
      isRecord(elicitation) && (elicitation.form || !elicitation.url)
        ? undefined
        : { elicitation: { form: {} } },
  };
}

/** The message parser has made a string of such a number, so "must be a number" would puzzle the user. */
function explained(issue: Issue, content: JsonObject | undefined): Issue {
  const value = content?.[issue.path];
  const wantsNumber = /number|integer/.test(issue.message);
  return wantsNumber && typeof value === 'string' && losesDigits(value) ? roundingIssue([issue.path]) : issue;
}

export function formQuestion<T>(
  { message, acceptUnsolicited }: FormQuestion<T>,
  input: InputSchema,
): Question<ElicitAnswer<T>> {
  const requestedSchema = cached(forms, input, () => toFormSchema(input.jsonSchema));
  const question = form(message, requestedSchema, (response) =>
    readAction(response, async () => {
      const content = input.repair(structuredClone(response.content as JsonObject));
      const checked = await input.check(content);
      if (checked.issues) {
        const issues = checked.issues.map((issue) => explained(issue, content));
        return { again: `The last answer was not accepted:\n${describeIssues(issues)}` };
      }
      return { value: { action: 'accept', content: checked.value[0] as T } };
    }),
  );
  return Object.assign(question, { acceptUnsolicited });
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
  return form(message, CONFIRM_FORM, (response) => {
    const value = consentIn(response);
    return value === undefined ? UNREADABLE : { value };
  });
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
