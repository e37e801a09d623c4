import { textResult } from './tools.js';

/** Gives the result to send in place of running the tool, if there is one. */
export type Gate = (input: any, inputResponses?: any) => any;

export const question = ({ text }) => `Search for ${text}?`;

const requestedSchema = {
  type: 'object',
  properties: { confirm: { type: 'boolean', title: 'Confirm' } },
  required: ['confirm'],
};

/** The least that a confirmation takes, for the floor and the peers: no state, so nothing stops a repeat. */
export const askFirst: Gate = (input, inputResponses) => {
  const answer = inputResponses?.confirm;
  if (!answer) {
    const params = { mode: 'form', message: question(input), requestedSchema };
    return {
      resultType: 'input_required',
      inputRequests: { confirm: { method: 'elicitation/create', params } },
    };
  }
  const agreed = answer.action === 'accept' && answer.content?.confirm === true;
  return agreed ? undefined : { ...textResult({ confirmed: false }), isError: true };
};
