import { RequestMethod, type Type, VersioningType } from '@nestjs/common';
import {
  HOST_METADATA,
  METHOD_METADATA,
  MODULE_PATH,
  PATH_METADATA,
  VERSION_METADATA,
} from '@nestjs/common/constants.js';
import type { VersionValue } from '@nestjs/common/interfaces/index.js';
import type { ApplicationConfig } from '@nestjs/core';
import { RoutePathFactory } from '@nestjs/core/router/route-path-factory.js';
import { DeclarationError } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import type { ToolAnnotations } from '../protocol/content.types.js';

/** Where a controller's method is served. */
export interface RouteAddress {
  verb: string;
  /** As the router has it: `/api/v1/orders/:id`. */
  path: string;
  variables: string[];
}

export const HINTS: Record<string, ToolAnnotations> = {
  GET: { readOnlyHint: true },
  POST: { readOnlyHint: false, idempotentHint: false },
  PUT: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  PATCH: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  DELETE: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
};

const OWN_RESPONSES = { __renderTemplate__: '@Render', __redirect__: '@Redirect', __sse__: '@Sse' };

export const isRoute = ({ method }: Declaration): boolean => Reflect.hasMetadata(METHOD_METADATA, method);

function refuse(problem: string): never {
  throw new DeclarationError(`${problem}. Put @Tool on a service method, with the guards that it needs.`);
}

export function routeAddress(
  { type, method, provider }: Declaration,
  config: ApplicationConfig,
  applicationId: string,
): RouteAddress {
  const read = <T>(key: string, target: object): T | undefined =>
    Reflect.getMetadata(key, target) as T | undefined;
  const requestMethod = read<RequestMethod>(METHOD_METADATA, method) as RequestMethod;
  const verb = RequestMethod[requestMethod];
  const versioningOptions = config.getVersioning();
  const methodVersion = read<VersionValue>(VERSION_METADATA, method);
  const controllerVersion =
    versioningOptions && (read<VersionValue>(VERSION_METADATA, type) ?? versioningOptions.defaultVersion);

  if (![...(provider.host?.controllers.values() ?? [])].includes(provider))
    refuse('is a route outside a controller');
  if (!HINTS[verb]) refuse(`is a route for ${verb}, which says nothing of what a call would do`);
  if (read(HOST_METADATA, type)) refuse('is a route for certain hosts only');
  if (
    versioningOptions &&
    versioningOptions.type !== VersioningType.URI &&
    typeof (methodVersion ?? controllerVersion ?? Symbol()) !== 'symbol'
  ) {
    refuse('is a route whose version is not in its path');
  }
  for (const [key, decorator] of Object.entries(OWN_RESPONSES))
    if (read(key, method)) refuse(`is a route with ${decorator}, which has no result`);

  const host = provider.host?.metatype as Type;
  const first = (paths: string | string[] | undefined): string | undefined => [paths].flat()[0];
  const [path = '/'] = new RoutePathFactory(config).create(
    {
      globalPrefix: config.getGlobalPrefix(),
      modulePath: read<string>(MODULE_PATH + applicationId, host) ?? read(MODULE_PATH, host),
      ctrlPath: first(read(PATH_METADATA, type)),
      methodPath: first(read(PATH_METADATA, method)),
      methodVersion,
      controllerVersion,
      versioningOptions,
    },
    requestMethod,
  );
  if (!path.split('/').every((segment) => /^(:\w+|[\w.~-]*)$/.test(segment)))
    refuse(`has the path ${path}, of which only :name segments can be filled in`);
  return { verb, path, variables: [...path.matchAll(/:(\w+)/g)].map((match) => match[1] as string) };
}
