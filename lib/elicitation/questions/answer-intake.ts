import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import type { Answer, Asked } from '../conversation/transcript.js';

function pick(object: unknown, keys: readonly string[]): JsonObject {
  return isRecord(object)
    ? Object.fromEntries(Object.entries(object).filter(([key]) => keys.includes(key)))
    : {};
}

/** Keeps the responses to the questions that were asked, and of a form only its fields. */
export function takeAnswers(asked: Iterable<[string, Asked]>, responses: unknown): [string, Answer][] {
  if (!isRecord(responses)) return [];
  return [...asked]
    .filter(([key]) => Object.hasOwn(responses, key))
    .map(([key, question]) => {
      const given = responses[key];
      const { fields } = question;
      const response =
        fields && isRecord(given) ? { action: given.action, content: pick(given.content, fields) } : given;
      return [key, { ...question, response }];
    });
}
