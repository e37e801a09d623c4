import type { BootReport } from './boot-report.js';
import type { Declaration } from './declaration.js';

/** Access rules of `@rekog/mcp-nest`, by metadata key. One that a migration left behind would protect nothing. */
const FOREIGN_RULES = {
  'mcp:roles': '@ToolRoles of @rekog/mcp-nest is not enforced. Replace it with a guard.',
  'mcp:scopes': '@ToolScopes of @rekog/mcp-nest is not enforced. Replace it with @Scopes.',
};

export function checkForeignDecorators(declarations: readonly Declaration[], report: BootReport): void {
  for (const [key, problem] of Object.entries(FOREIGN_RULES)) {
    for (const { method, type, label } of declarations)
      if (Reflect.hasMetadata(key, method) || Reflect.hasMetadata(key, type)) report.add(label, problem);
  }
}
