import type { PipeTransform, Type } from '@nestjs/common';
import type { ArgOptions } from '../schema/schema.types.js';

export type Pipe = PipeTransform | Type<PipeTransform>;

export interface ArgMark {
  key: string | symbol | undefined;
  index: number;
  name: string;
  options: ArgOptions;
  pipes: Pipe[];
}

const ARGS = 'nest-mcp-kit:args';

export function ownArgMarks(prototype: object): ArgMark[] {
  return (Reflect.getOwnMetadata(ARGS, prototype) as ArgMark[] | undefined) ?? [];
}

function isPipe(value: Pipe | ArgOptions): value is Pipe {
  return typeof value === 'function' || 'transform' in value;
}

/** Binds a parameter to one named argument, or to one variable of a URI template. */
export function Arg(name: string, ...optionsAndPipes: (ArgOptions | Pipe)[]): ParameterDecorator {
  const pipes = optionsAndPipes.filter(isPipe);
  const options = optionsAndPipes.find((item): item is ArgOptions => !isPipe(item)) ?? {};
  return (target, key, index) => {
    Reflect.defineMetadata(ARGS, [...ownArgMarks(target), { key, index, name, options, pipes }], target);
  };
}
