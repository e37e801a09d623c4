import type { Type } from '@nestjs/common';
import type { Module } from '@nestjs/core/injector/module.js';

/**
 * Whether a module's methods belong to a server. Imports are not followed, and a server with no `include` leaves out
 * what the others name: either would put one server's tools behind another's guards.
 */
export function isServed(
  { metatype }: Module,
  include: readonly Type[] | undefined,
  othersInclude: readonly Type[],
): boolean {
  return include ? include.includes(metatype) : !othersInclude.includes(metatype);
}
