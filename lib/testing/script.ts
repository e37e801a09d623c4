import type { InputRequest } from '../elicitation/conversation/transcript.js';
import { quote } from '../protocol/json.js';
import type { JsonObject } from '../protocol/protocol.types.js';
import type { Message } from './endpoint.js';
import type { AskedQuestion, Received, TestAnswer, TestAnswers } from './test-client.types.js';

function toResponse(answer: TestAnswer, { key, method, url }: AskedQuestion): JsonObject {
  if (answer === true) return { action: 'accept', content: url ? undefined : { confirm: true } };
  if (answer === false) return { action: 'decline' };
  if (answer === 'decline' || answer === 'cancel') return { action: answer };
  if (typeof answer !== 'object' || answer === null)
    throw new TypeError(`The answer to ${quote(key)} must be an object, a boolean, "decline" or "cancel".`);
  return method === 'elicitation/create' ? { action: 'accept', content: answer } : answer;
}

/** Plays the user for one call, and keeps what they were shown. */
export class Script {
  readonly received: Received = { questions: [], progress: [], logs: [] };

  constructor(private readonly answers: TestAnswers = {}) {}

  async answer(wireKey: string, { method, params }: InputRequest): Promise<JsonObject> {
    const { answers, received } = this;
    // A task asks again under a numbered key.
    const key = Object.hasOwn(answers, wireKey) ? wireKey : wireKey.replace(/#\d+$/, '');
    const again = received.questions.some((earlier) => earlier.key === key);
    const question: AskedQuestion = { ...params, key, method };
    received.questions.push(question);

    const asked = `${quote(key)} (${question.message ?? method})`;
    const answer = Object.hasOwn(answers, key) ? answers[key] : undefined;
    if (answer === undefined) {
      const scripted = Object.keys(answers).map(quote).join(', ') || 'none';
      throw new Error(
        `The server asked ${asked}, which has no answer. Add it to "answers". Scripted: ${scripted}.`,
      );
    }
    if (typeof answer === 'function') return toResponse(await answer(question), question);
    if (again)
      throw new Error(
        `The server asked again for ${asked}. Fix the answer, or give a function to answer again.`,
      );
    return toResponse(answer, question);
  }

  async answerAll(requests: unknown): Promise<JsonObject> {
    const responses: [string, JsonObject][] = [];
    for (const [key, request] of Object.entries((requests ?? {}) as Record<string, InputRequest>))
      responses.push([key, await this.answer(key, request)]);
    return Object.fromEntries(responses);
  }

  note({ method, params }: Message): void {
    const { progressToken, _meta, ...fields } = params ?? {};
    if (method === 'notifications/progress') this.received.progress.push(fields as Received['progress'][0]);
    if (method === 'notifications/message') this.received.logs.push(fields as Received['logs'][0]);
  }
}
