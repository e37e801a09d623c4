import { Injectable } from '@nestjs/common';
import { DeclarationError } from '../../discovery/boot-report.js';
import type { Declaration } from '../../discovery/declaration.js';
import type { Entry } from '../../execution/entry.interface.js';
import { unwrapEnvelope } from '../../execution/envelope.js';
import { rethrowAsMcpError } from '../../execution/failures.js';
import { HandlerFactory } from '../../execution/handler.factory.js';
import type { Outcome } from '../../execution/handler.js';
import { Section } from '../../execution/section.js';
import type { Result } from '../../protocol/protocol.types.js';
import { stringify } from '../../schema/serialization/serialize.js';
import type { MethodMark } from './extension.decorator.js';
import { extensionMarkOf } from './extensions.js';
import type { MethodRoute } from '../dispatch/method-table.js';

const CORE_METHOD =
  /^((server|tools|resources|prompts|completion|subscriptions|notifications|logging|elicitation|sampling|roots)\/|rpc\.|initialize$|ping$)/;

function present(outcome: Outcome): Result {
  const json = stringify(outcome.returned === undefined ? {} : unwrapEnvelope(outcome)) ?? '';
  if (!json.startsWith('{')) throw new Error('An @McpMethod must return an object, or nothing.');
  return JSON.parse(json) as Result;
}

@Injectable()
export class ExtensionMethodsFeature {
  private readonly section = new Section<Entry & { route: MethodRoute }>('methods');

  constructor(private readonly handlers: HandlerFactory) {}

  async add(declaration: Declaration<MethodMark>): Promise<Entry> {
    const { method, input, nameParam, ignoreUnknownParams } = declaration.options;
    if (!extensionMarkOf(declaration.type))
      throw new DeclarationError('@McpMethod is outside an extension. Mark the class with @McpExtension.');
    if (CORE_METHOD.test(method))
      throw new DeclarationError(`"${method}" belongs to the protocol. Use a prefix of your own.`);
    const handler = await this.handlers.create(declaration, { input });
    const known = handler.binder.input.jsonSchema.properties ?? {};
    const isArgument = ([key]: [string, unknown]): boolean =>
      ignoreUnknownParams ? Object.hasOwn(known, key) : key !== '_meta';
    const route: MethodRoute = {
      nameParam,
      locate: (params) => ({ entry, args: Object.fromEntries(Object.entries(params).filter(isArgument)) }),
    };
    const entry: Entry & { route: MethodRoute } = {
      key: method,
      definition: {},
      handler,
      present,
      presentError: rethrowAsMcpError,
      route,
    };
    return this.section.add(entry);
  }

  route(method: string): MethodRoute | undefined {
    return this.section.get(method)?.route;
  }
}
