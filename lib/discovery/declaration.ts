import type { Type } from '@nestjs/common';
import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';

export type Method = (...args: unknown[]) => unknown;

/** What a decorator such as `@Tool` left on a class. */
export interface Mark<Options = unknown> {
  /** The decorator's name. */
  kind: string;
  key: string | symbol;
  options: Options;
  /** The method as the decorator saw it; another decorator may wrap it later. */
  method: unknown;
  /** The method as it was written; a decorator further down may have wrapped it already. */
  original: unknown;
}

/** A decorated method of a provider. */
export interface Declaration<Options = unknown> {
  kind: string;
  options: Options;
  /** `Class.method`, for messages. */
  label: string;
  key: string;
  type: Type;
  /** The prototype on which the method was decorated, which holds its parameters' metadata. */
  prototype: object;
  /** The function that enhancers see as the handler. */
  method: Method;
  provider: InstanceWrapper;
}

const MARKS = 'nest-mcp-kit:marks';

export function ownMarks(target: object): Mark[] {
  return (Reflect.getOwnMetadata(MARKS, target) as Mark[] | undefined) ?? [];
}

export function markMethod(kind: string, options: unknown): MethodDecorator {
  return (target, key, descriptor?: PropertyDescriptor) => {
    const original: unknown = Object.getOwnPropertyDescriptor(target, key)?.value;
    const mark: Mark = { kind, key, options, method: descriptor?.value, original };
    Reflect.defineMetadata(MARKS, [...ownMarks(target), mark], target);
  };
}
