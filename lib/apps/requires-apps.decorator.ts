import { RequiresExtension } from '../extension/index.js';
import { APPS } from './apps.protocol.js';

export const RequiresApps = (decorator: string): MethodDecorator =>
  RequiresExtension({ decorator, extension: APPS, module: 'McpAppsModule.forRoot()' });
