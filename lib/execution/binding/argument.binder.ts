import { type ArgumentMetadata, BadRequestException, HttpException } from '@nestjs/common';
import { isRecord } from '../../protocol/json.js';
import type { JsonObject } from '../../protocol/protocol.types.js';
import { describeIssues } from '../../schema/issues.js';
import type { InputSchema } from '../../schema/schema.types.js';
import type { CallExecutionContext } from '../enhancers/call.execution-context.js';
import type { Call } from '../call/call.js';
import { clientFault } from '../failures.js';
import { addedKeys, splitAdded } from './added-fields.js';
import type { Parameter } from './parameter.js';
import type { PipePlan, Pipes } from './pipe-plan.js';

export interface Binding extends PipePlan {
  parameter: Parameter;
  metadata: ArgumentMetadata;
  /** Its place among the values that validation yields; -1 for a value read from the request. */
  slot: number;
  /** The arguments that belong to it. */
  owns(key: string): boolean;
}

async function runPipes(pipes: Pipes, value: unknown, { metadata }: Binding, call: Call): Promise<unknown> {
  try {
    for (const pipe of pipes) value = await (await pipe.resolve(call)).transform(value, metadata);
    return value;
  } catch (error) {
    // Nest's pipes do not say which argument they refused.
    const fault = metadata.type !== 'custom' && metadata.data ? clientFault(error) : undefined;
    throw fault
      ? new HttpException(`${metadata.data}: ${fault.message}`, fault.status, { cause: error })
      : error;
  }
}

/** Turns a call's arguments into a method's parameters: pipes, validation, and pipes again. */
export class ArgumentBinder {
  private readonly pipedFirst: readonly Binding[];
  /** With several DTOs, nothing tells which of them a field that the app has added is meant for. */
  private readonly takesAdded: boolean;

  constructor(
    readonly input: InputSchema,
    readonly bindings: readonly Binding[],
  ) {
    this.pipedFirst = bindings.filter(({ slot, before }) => slot >= 0 && before.length > 0);
    this.takesAdded = bindings.filter(({ parameter }) => parameter.from === 'source').length < 2;
  }

  /** The arguments as they are now, apart from the undeclared fields that the app has added. */
  split(call: Call): [declared: JsonObject, added?: JsonObject] {
    const args = call.currentArgs;
    const keys = addedKeys(call, args, this.input.jsonSchema);
    return keys ? splitAdded(args, keys) : [args];
  }

  async bind(context: CallExecutionContext): Promise<unknown[]> {
    const { call } = context;
    const built = this.pipedFirst.length > 0 ? new Map<Binding, unknown>() : undefined;
    let args = call.currentArgs;
    let added: JsonObject | undefined;
    const keys = this.takesAdded && addedKeys(call, args, this.input.jsonSchema);
    if (built) args = await this.pipeFirst(call, args, built);
    if (keys) [args, added] = splitAdded(args, keys);
    const checking = this.input.check(args);
    const checked = 'then' in checking ? await checking : checking;
    if (checked.issues)
      throw new BadRequestException(`Invalid arguments:\n${describeIssues(checked.issues)}`);

    const values: unknown[] = [];
    for (const binding of this.bindings) {
      const { parameter, slot, after } = binding;
      let value =
        parameter.from === 'request' ? parameter.read(context) : (built?.get(binding) ?? checked.value[slot]);
      if (value instanceof Promise) value = await value;
      if (added && parameter.from === 'source' && !binding.whitelist) Object.assign(value as object, added);
      values.push(after.length > 0 ? await runPipes(after, value, binding, call) : value);
    }
    return values;
  }

  /** A pipe that builds the DTO itself has run its transforms: its instance is kept, and the arguments are still checked. */
  private async pipeFirst(call: Call, given: JsonObject, built: Map<Binding, unknown>): Promise<JsonObject> {
    let args = Object.entries(given);
    for (const binding of this.pipedFirst) {
      const { data: name, metatype } = binding.metadata;
      const own = Object.fromEntries(args.filter(([key]) => binding.owns(key)));
      const value = await runPipes(binding.before, structuredClone(name ? own[name] : own), binding, call);
      if (metatype && metatype !== Object && metatype !== Array && value instanceof metatype) {
        built.set(binding, value);
        continue;
      }
      const piped = name ? { [name]: value } : value;
      if (!isRecord(piped))
        throw new Error('A pipe replaced the arguments with something that is not an object.');
      const replacements = Object.entries(piped).filter(([, item]) => item !== undefined);
      args = [...args.filter(([key]) => !binding.owns(key)), ...replacements];
    }
    return Object.fromEntries(args);
  }
}
