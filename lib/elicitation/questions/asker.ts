import type { Call } from '../../execution/call/call.js';
import { isRecord, quote } from '../../protocol/json.js';
import { McpError } from '../../protocol/mcp.error.js';
import { digest } from '../../sealing/digest.js';
import { ToolError } from '../../tools/tool.error.js';
import { takeAnswers } from './answer-intake.js';
import type { ConversationHost } from '../conversation/conversation-host.interface.js';
import type { Latch } from '../conversation/latch.js';
import type { Question } from './questions.js';
import type { Asked, InputRequest } from '../conversation/transcript.js';

const MAX_CHANGES = 3;

function withNote({ method, params }: InputRequest, note: string | undefined): InputRequest {
  return note && typeof params.message === 'string'
    ? { method, params: { ...params, message: `${params.message}\n\n${note}` } }
    : { method, params };
}

/** Answers a question from the transcript, or has it put to the user. */
export class Asker {
  constructor(
    private readonly call: Call,
    private readonly host: ConversationHost,
    private readonly latch: Latch,
  ) {}

  async ask<T>(key: string, question: Question<T>): Promise<T> {
    const { host, latch, call } = this;
    const { answers } = host.transcript;
    const asked = this.compare(key, question);
    if (question.acceptUnsolicited && !answers.has(key)) {
      const given = takeAnswers([[key, asked]], host.unsolicited);
      host.transcript.add({ answers: given });
      if (call.notes) (call.notes.answers ??= []).push(...given);
    }
    for (let attempt = 0; attempt < call.server.limits.rounds; attempt++) {
      const answer = answers.get(key);
      const response = answer?.fingerprint === asked.fingerprint ? answer.response : undefined;
      const reading = isRecord(response) ? await question.read(response) : undefined;
      if (reading && 'value' in reading) return reading.value;

      answers.delete(key);
      const missing = question.missing(call.meta.clientCapabilities);
      if (missing) latch.stop({ error: McpError.missingCapability(missing) });
      const pending = { asked, request: withNote(question.request, reading?.again) };
      await (host.awaitAnswer
        ? host.awaitAnswer(key, pending).catch((error: unknown) => latch.stop({ error }))
        : latch.ask(key, pending));
    }
    return latch.stop({
      error: new ToolError(`No usable answer to ${quote(key)} was given. The request was stopped.`),
    });
  }

  private compare(key: string, { request, fields }: Question<unknown>): Asked {
    const fingerprint = digest(request);
    const earlier = this.host.transcript.answers.get(key);
    const changes = earlier ? earlier.changes + Number(earlier.fingerprint !== fingerprint) : 0;
    if (changes > MAX_CHANGES) {
      const message = `The question ${quote(key)} kept changing after it was answered, so the request was stopped. The server should fix what it quotes with memo().`;
      this.latch.stop({ error: new ToolError(message) });
    }
    return { fingerprint, fields, changes };
  }
}
