import { Injectable } from '@nestjs/common';
import { Arg, ElicitContext, Prompt, Tool } from 'nest-mcp-kit';

export const form = (message: string, field: string, type = 'string') => ({
  message,
  schema: { type: 'object', properties: { [field]: { type } }, required: [field] },
});

const sampling = (text: string) => ({
  messages: [{ role: 'user' as const, content: { type: 'text' as const, text } }],
  maxTokens: 100,
});

const options = ['option1', 'option2', 'option3'];
const titled = ['value1', 'value2', 'value3'].map((value) => ({ const: value, title: `The ${value}` }));

@Injectable()
export class InputFixtures {
  @Tool({ name: 'test_streaming_elicitation', description: 'Asks for a name' })
  @Tool({ name: 'test_input_required_result_elicitation', description: 'Asks for a name' })
  async greet(ctx: ElicitContext) {
    // One scenario sends its answer with no state.
    const { content } = await ctx.elicit('user_name', {
      ...form('What is your name?', 'name'),
      acceptUnsolicited: true,
    });
    return `Hello, ${content?.name}!`;
  }

  @Tool({ name: 'test_missing_capability', description: 'Asks the model' })
  @Tool({ name: 'test_input_required_result_sampling', description: 'Asks the model' })
  async capital(ctx: ElicitContext) {
    return (await ctx.sample('capital_question', sampling('What is the capital of France?'))).content;
  }

  @Tool({ name: 'test_input_required_result_list_roots', description: 'Asks for roots' })
  roots(ctx: ElicitContext) {
    return ctx.listRoots('client_roots');
  }

  @Tool({ name: 'test_input_required_result_tampered_state', description: 'Asks for consent' })
  @Tool({ name: 'test_input_required_result_request_state', description: 'Asks for consent' })
  async state(ctx: ElicitContext) {
    return `state-ok: ${(await ctx.elicit('confirm', form('Please confirm', 'ok', 'boolean'))).action}`;
  }

  @Tool({ name: 'test_input_required_result_multiple_inputs', description: 'Asks three things at once' })
  together(ctx: ElicitContext) {
    return Promise.all([
      ctx.elicit('user_name', form('What is your name?', 'name')),
      ctx.sample('greeting', sampling('Generate a greeting')),
      ctx.listRoots('client_roots'),
    ]);
  }

  @Tool({ name: 'test_input_required_result_multi_round', description: 'Asks twice' })
  async twice(ctx: ElicitContext) {
    return [
      await ctx.elicit('step1', form('What is your name?', 'name')),
      await ctx.elicit('step2', form('What is your favorite color?', 'color')),
    ];
  }

  @Tool({ name: 'test_input_required_result_capabilities', description: 'Asks what the client can answer' })
  adaptive(ctx: ElicitContext) {
    return ctx.clientCapabilities?.elicitation ? this.greet(ctx) : this.capital(ctx);
  }

  @Prompt({ name: 'test_input_required_result_prompt', description: 'Asks for context' })
  async prompt(ctx: ElicitContext) {
    return `Context: ${(await ctx.elicit('user_context', form('Which context?', 'context'))).content?.context}`;
  }

  @Tool({ name: 'test_sampling', description: 'Asks the model' })
  async sample(@Arg('prompt') prompt: string, ctx: ElicitContext) {
    return `LLM response: ${JSON.stringify((await ctx.sample('reply', sampling(prompt))).content)}`;
  }

  @Tool({ name: 'test_elicitation', description: 'Asks for an account' })
  account(@Arg('message') message: string, ctx: ElicitContext) {
    const properties = { username: { type: 'string' }, email: { type: 'string' } };
    return ctx.elicit('account', {
      message,
      schema: { type: 'object', properties, required: ['username', 'email'] },
    });
  }

  @Tool({ name: 'test_elicitation_sep1034_defaults', description: 'Shows defaults' })
  defaults(ctx: ElicitContext) {
    const properties = {
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    };
    return ctx.elicit('profile', { message: 'Check your profile', schema: { type: 'object', properties } });
  }

  @Tool({ name: 'test_elicitation_sep1330_enums', description: 'Shows each kind of enum' })
  enums(ctx: ElicitContext) {
    const properties = {
      untitledSingle: { type: 'string', enum: options },
      titledSingle: { type: 'string', oneOf: titled },
      legacyEnum: { type: 'string', enum: ['opt1', 'opt2', 'opt3'], enumNames: ['One', 'Two', 'Three'] },
      untitledMulti: { type: 'array', items: { type: 'string', enum: options } },
      titledMulti: { type: 'array', items: { anyOf: titled } },
    };
    return ctx.elicit('choices', { message: 'Choose', schema: { type: 'object', properties } });
  }
}
