import { applyDecorators } from '@nestjs/common';
import { Tool, type ToolOptions } from '../index.js';
import { type ToolMeta, withUi } from './apps.protocol.js';
import { RequiresApps } from './requires-apps.decorator.js';

export interface AppToolOptions extends ToolOptions, ToolMeta {}

/** In the place of `@Tool`, for a tool that has a view, or that only the model or only views may call. */
export function AppTool({ resourceUri, visibility, ...tool }: AppToolOptions): MethodDecorator {
  return applyDecorators(
    Tool({ ...tool, _meta: withUi(tool._meta, { resourceUri, visibility }) }),
    RequiresApps('@AppTool'),
  );
}
