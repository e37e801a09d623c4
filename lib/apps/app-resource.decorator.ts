import { applyDecorators } from '@nestjs/common';
import { Resource, type ResourceOptions } from '../index.js';
import { APP_MIME_TYPE, type ViewMeta, withUi } from './apps.protocol.js';
import { RequiresApps } from './requires-apps.decorator.js';

export interface AppResourceOptions extends Omit<ResourceOptions, 'input' | 'mimeType'>, ViewMeta {}

/** Serves a method that returns an HTML document as a view, at a `ui://` URI. */
export function AppResource(uri: string, options: AppResourceOptions = {}): MethodDecorator {
  const {
    csp,
    permissions,
    domain,
    prefersBorder,
    availableDisplayModes,
    preferredDisplayMode,
    ...resource
  } = options;
  const ui = { csp, permissions, domain, prefersBorder, availableDisplayModes, preferredDisplayMode };
  return applyDecorators(
    Resource(uri, { ...resource, mimeType: APP_MIME_TYPE, _meta: withUi(resource._meta, ui) }),
    RequiresApps('@AppResource'),
  );
}
