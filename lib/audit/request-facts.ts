import { consentIn } from '../elicitation/questions/questions.js';
import type { CallNotes } from '../execution/call/call-notes.js';
import type { Call } from '../execution/call/call.js';
import { clientFault, foreseeError } from '../execution/failures.js';
import { isRecord, RawJson } from '../protocol/json.js';
import type { McpError } from '../protocol/mcp.error.js';
import { ErrorCode } from '../protocol/protocol.constants.js';
import type { Result } from '../protocol/protocol.types.js';
import { ToolError } from '../tools/tool.error.js';
import type { CredentialFilter } from './credential.filter.js';
import type { McpAuditAnswer, McpAuditEvent, McpAuditOutcome, McpCapture } from './mcp.auditor.js';
import { originOf } from './origin.js';

export type Ending = { result: Result } | { error: unknown };
type Facts = Omit<McpAuditEvent, 'id' | 'time' | 'server' | 'durationMs'>;

const DENIALS = [401, 403, 429];
const CLIENT_LEFT = 499;
const NAMING_METHODS = ['tools/call', 'prompts/get', 'resources/read', 'completion/complete'];

function requestedName({ method, params }: Call): string | undefined {
  if (!NAMING_METHODS.includes(method) && !method.endsWith('subscribe')) return undefined;
  const { name, uri } = method === 'completion/complete' && isRecord(params.ref) ? params.ref : params;
  const named = method.startsWith('resources/') ? uri : (name ?? uri);
  return typeof named === 'string' ? named : undefined;
}

function answerOf({ fields, response }: NonNullable<CallNotes['answers']>[number][1]): McpAuditAnswer {
  const action = isRecord(response) ? response.action : undefined;
  const isConfirmation = fields?.length === 1 && fields[0] === 'confirm';
  const consent = isConfirmation || action !== 'accept' ? consentIn(response) : true;
  return consent === undefined ? 'answered' : consent ? 'accepted' : 'declined';
}

function outcomeOfError(call: Call, { code, status }: McpError, thrownStatus = status): McpAuditOutcome {
  if (status === CLIENT_LEFT) return 'cancelled';
  // A refusal has its status for a code, whichever status the guard chose.
  if (DENIALS.includes(thrownStatus) || code === status || call.notes?.denied) return 'denied';
  if (code === ErrorCode.methodNotFound) return 'not_found';
  if (code === ErrorCode.invalidParams && status !== 400) {
    const wellFormed = requestedName(call) !== undefined && isRecord(call.params.arguments ?? {});
    const unknown = !call.entry && wellFormed && NAMING_METHODS.includes(call.method);
    return unknown || thrownStatus === 404 ? 'not_found' : 'invalid';
  }
  return code !== ErrorCode.internalError && status >= 400 && status < 500 ? 'invalid' : 'failed';
}

function outcomeOfResult(call: Call, result: Result, declined: boolean, thrownStatus = 0): McpAuditOutcome {
  if (result.resultType === 'input_required') return 'input_required';
  if (result.resultType === 'task') return 'task_created';
  if (result.isError !== true) return 'ok';
  if (DENIALS.includes(thrownStatus)) return 'denied';
  if (call.entered) return 'failed';
  if (declined) return 'declined';
  // A ToolError in front of the method is the library's own, such as "outcome unknown", and no fault of the arguments.
  return thrownStatus >= 400 && !(call.notes?.thrown instanceof ToolError) ? 'invalid' : 'failed';
}

/** What a request was and how it ended. */
export function requestFacts(
  call: Call,
  ending: Ending,
  filter: CredentialFilter,
  capture: McpCapture,
): Facts {
  const { method, entry, id, notes = {} } = call;
  const answers = (notes.answers ?? []).map(([key, answer]) => [key, answerOf(answer)] as const);
  const status = clientFault(notes.thrown ?? ('error' in ending ? ending.error : undefined))?.status;
  const name = entry?.key ?? requestedName(call);
  const taskId = method.startsWith('tasks/') ? call.params.taskId : undefined;
  const facts = {
    type: 'request' as const,
    ...originOf(call, filter),
    method: filter.label(method),
    name: name === undefined || entry?.key === method ? undefined : filter.label(name),
    requestId: typeof id === 'string' ? filter.label(id) || undefined : id,
    transport: call.exchange.transport,
    protocolVersion: filter.label(call.meta.protocolVersion),
    ran: entry && call.entered,
    replayed: notes.replayed,
    taskId: typeof taskId === 'string' ? filter.label(taskId) : undefined,
    answers: answers.length > 0 ? Object.fromEntries(answers) : undefined,
  };

  if ('error' in ending) {
    const error = foreseeError(ending.error);
    return {
      ...facts,
      outcome: outcomeOfError(call, error, status),
      error: {
        code: error.code,
        status: status ?? (error.status === 200 ? undefined : error.status),
        message: capture.results ? filter.label(error.message) : undefined,
      },
    };
  }
  const { result } = ending;
  const declined = answers.some(([, answer]) => answer === 'declined');
  const outcome = outcomeOfResult(call, result, declined, status);
  if (outcome === 'input_required')
    return { ...facts, outcome, asked: Object.keys(result.inputRequests ?? {}) };
  if (outcome === 'task_created') return { ...facts, outcome, taskId: result.taskId as string };
  return {
    ...facts,
    outcome,
    error: status && outcome !== 'declined' ? { status } : undefined,
    result: capture.results && entry ? new RawJson(filter.redact(result)) : undefined,
  };
}
