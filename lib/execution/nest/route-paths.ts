import type { RequestMethod } from '@nestjs/common';
import type { ApplicationConfig } from '@nestjs/core';
import { RoutePathFactory } from '@nestjs/core/router/route-path-factory.js';

/** The paths at which Nest serves a controller's method. */
export function routePaths(
  config: ApplicationConfig,
  parts: Parameters<RoutePathFactory['create']>[0],
  verb: RequestMethod,
): string[] {
  return new RoutePathFactory(config).create(parts, verb);
}
