import { ConfigurableModuleBuilder } from '@nestjs/common';
import type { ViewMeta } from './apps.protocol.js';

/** Defaults for every view: the settings that differ between deployments, which a decorator cannot read. */
export type McpAppsOptions = Pick<ViewMeta, 'csp' | 'domain'>;

export const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN: APPS_OPTIONS } =
  new ConfigurableModuleBuilder<McpAppsOptions>({ moduleName: 'McpApps' })
    .setClassMethodName('forRoot')
    .build();
