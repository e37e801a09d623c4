import { RequestMethod, type VersioningOptions, VersioningType } from '@nestjs/common';
import {
  HEADERS_METADATA,
  HOST_METADATA,
  HTTP_CODE_METADATA,
  METHOD_METADATA,
  MODULE_PATH,
  PATH_METADATA,
  VERSION_METADATA,
} from '@nestjs/common/constants.js';
import type { VersionValue } from '@nestjs/common/interfaces/index.js';
import type { ApplicationConfig } from '@nestjs/core';
import { DeclarationError } from '../discovery/boot-report.js';
import type { Declaration } from '../discovery/declaration.js';
import type { PathVariable } from '../execution/binding/route-parameters.js';
import { routePaths } from '../execution/nest/route-paths.js';
import type { ToolAnnotations } from '../protocol/content.types.js';
import { variablesOf } from './path-template.js';

/** Where a controller's method is served. */
export interface RouteAddress {
  verb: string;
  /** As the router has it: `/api/v1/orders/:id`. */
  path: string;
  variables: PathVariable[];
  /** What selects the route's version, in place of what the caller sent. Undefined removes a header. */
  headers: Record<string, string | undefined>;
  /** Of a response that succeeds. */
  status: number;
  responseHeaders: { name: string; value: string }[];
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

export function refuse(problem: string): never {
  throw new DeclarationError(`${problem}. Put @Tool on a service method, with the guards that it needs.`);
}

function versionHeaders(options?: VersioningOptions, versions?: VersionValue): RouteAddress['headers'] {
  const version = [versions].flat().find((item) => typeof item === 'string');
  if (options?.type === VersioningType.HEADER) return { [options.header.toLowerCase()]: version };
  if (version === undefined) return {};
  if (options?.type === VersioningType.CUSTOM) refuse('is a route whose version a custom extractor selects');
  return options?.type === VersioningType.MEDIA_TYPE
    ? { accept: `application/json;${options.key}${version}` }
    : {};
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

  if (provider.host?.controllers.get(provider.token) !== provider) refuse('is a route outside a controller');
  if (!HINTS[verb]) refuse(`is a route for ${verb}, which says nothing of what a call would do`);
  if (read(HOST_METADATA, type)) refuse('is a route for certain hosts only');
  if (read('__fastify_route_constraints__', method)) refuse('is a route with @RouteConstraints');
  if (read<{ response?: unknown }>('__fastify_route_schema__', method)?.response)
    refuse("is a route whose @RouteSchema filters its response, and would not filter a tool's result");
  for (const [key, decorator] of Object.entries(OWN_RESPONSES))
    if (read(key, method)) refuse(`is a route with ${decorator}, which has no result`);

  const host = provider.host?.metatype;
  const first = (paths: string | string[] | undefined): string | undefined => [paths].flat()[0];
  const [path = '/'] = routePaths(
    config,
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
  const variables =
    variablesOf(path) ??
    refuse(`has the path ${path}, which is not made of whole segments with names of their own`);
  return {
    verb,
    path,
    variables,
    headers: versionHeaders(versioningOptions, methodVersion ?? controllerVersion),
    status: read(HTTP_CODE_METADATA, method) ?? (verb === 'POST' ? 201 : 200),
    responseHeaders: (read<RouteAddress['responseHeaders']>(HEADERS_METADATA, method) ?? []).filter(
      // The others describe the bytes of another body, or are computed for each response.
      ({ name, value }) => typeof value === 'string' && !/^content-length$|-encoding$/i.test(name),
    ),
  };
}
