import { STATUS_CODES } from 'node:http';
import { type ExceptionFilter, HttpException, type Type } from '@nestjs/common';
import { FILTER_CATCH_EXCEPTIONS } from '@nestjs/common/constants.js';
import { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
import { InvalidArgumentsException } from '../binding/argument.binder.js';
import type { Call } from '../call/call.js';
import { clientFault, conceal } from '../failures.js';
import type { Dependency } from '../nest/nest-container.js';
import { syntheticHttp } from '../call/synthetic-http.js';

/** Innermost first, as Nest tries them. */
export type Filters = readonly Dependency<ExceptionFilter>[];

/** These are written for the model. A `ToolError` that `once` replays has only its name left. */
const isForModel = (error: Error): boolean =>
  error.name === 'ToolError' || error instanceof InvalidArgumentsException;

async function filterFor(error: unknown, filters: Filters, call: Call): Promise<ExceptionFilter | undefined> {
  for (const dependency of filters) {
    const filter = await dependency.resolve(call);
    const types = (Reflect.getMetadata(FILTER_CATCH_EXCEPTIONS, filter.constructor) ?? []) as Type[];
    if (types.length === 0 || types.some((type) => error instanceof type)) return filter;
  }
  return undefined;
}

/** The filter writes to a response that goes nowhere. */
async function bodyFrom(filter: ExceptionFilter, error: unknown, call: Call): Promise<unknown> {
  let body: unknown;
  const response = syntheticHttp({}).response as Record<string, unknown>;
  response.raw = response;
  for (const method of ['json', 'send', 'end'])
    response[method] = (sent: unknown) => ((body ??= sent), response);
  try {
    await filter.catch(error, new ExecutionContextHost([call.request, response]));
  } catch (failure) {
    conceal(failure, call);
  }
  return body;
}

/** The message of a 4xx reaches the caller only as the app's exception filter would show it on a route. */
export async function asFiltered(error: unknown, filters: Filters, call: Call): Promise<unknown> {
  const fault = filters.length > 0 ? clientFault(error) : undefined;
  if (!fault || isForModel(error as Error)) return error;
  // A pipe's exception has been wrapped, to name its argument.
  const { cause } = error as Error;
  const thrown = !call.entered && clientFault(cause) ? cause : error;
  const filter = await filterFor(thrown, filters, call);
  if (!filter) return error;
  const body = (await bodyFrom(filter, thrown, call)) ?? STATUS_CODES[fault.status] ?? '';
  const shown = JSON.stringify(body);
  const lines = (clientFault(thrown) ?? fault).message.split('\n');
  if (lines.every((line) => shown.includes(JSON.stringify(line).slice(1, -1)))) return error;
  return new HttpException(body, fault.status, { cause: error });
}
