import { type AuditTrail, CredentialFilter, type McpConfig } from '../../extension/index.js';
import type { McpAuditEvent } from '../../index.js';
import { isFinished, type TaskState } from './task.state.js';

function outcomeOf({ status, result }: TaskState): McpAuditEvent['outcome'] {
  if (status === 'completed') return result?.isError === true ? 'failed' : 'ok';
  return status === 'working' ? 'input_required' : status;
}

/** Reports a new question or the end. Only the writer that won the change calls this, so instances do not repeat it. */
export function auditChange(trail: AuditTrail, server: McpConfig, before: TaskState, task: TaskState): void {
  const asked = task.usedKeys.slice(before.usedKeys.length);
  if (asked.length === 0 && !isFinished(task)) return;
  trail.record(server, () => {
    const { error, cause } = task;
    const filter = trail.capture.results ? new CredentialFilter({ headers: {} }) : undefined;
    return {
      type: 'task',
      ...task.origin,
      method: 'tools/call',
      name: task.tool,
      taskId: task.taskId,
      outcome: outcomeOf(task),
      durationMs: task.updatedAt - task.createdAt,
      asked: asked.length > 0 ? asked : undefined,
      error: error && { code: error.code as number, cause, message: filter?.label(error.message as string) },
      result: filter && task.result && (JSON.parse(filter.redact(task.result)) as unknown),
    };
  });
}
