import type { SendOptions, Wire } from '../support/wire.js';

export const capabilities = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
export const accept = (content?: object) => ({ action: 'accept', content });
export const YES = accept({ confirm: true });

type Sent = Awaited<ReturnType<Wire['send']>>;
export interface Turn extends Sent {
  /** The params of each question, by key. */
  asked: Record<string, any>;
  /** Sends the request again with this turn's state. `changes` replaces params. */
  answer(inputResponses?: unknown, changes?: object, options?: SendOptions): Promise<Turn>;
}

export async function begin(
  wire: Wire,
  method: string,
  params: object,
  options?: SendOptions,
): Promise<Turn> {
  const sent = await wire.send(method, params, { capabilities, ...options });
  const { inputRequests = {}, requestState } = sent.result ?? {};
  return {
    ...sent,
    asked: Object.fromEntries(Object.entries<any>(inputRequests).map(([key, { params }]) => [key, params])),
    answer: (inputResponses, changes, next = options) =>
      begin(wire, method, { ...params, requestState, inputResponses, ...changes }, next),
  };
}

export const callTool = ({ wire }: { wire: Wire }, name: string, args = {}, options?: SendOptions) =>
  begin(wire, 'tools/call', { name, arguments: args }, options);
