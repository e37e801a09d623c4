import type { InstanceWrapper } from '@nestjs/core/injector/instance-wrapper.js';
import type { BootReport } from '../../discovery/boot-report.js';
import { type Declaration, markMethod } from '../../discovery/declaration.js';
import { isDecorated } from '../../discovery/mcp.explorer.js';

export interface Requirement {
  /** As users write it: `@Task`. */
  decorator: string;
  /** The id of the extension that acts on it. */
  extension: string;
  /** What to import to get that extension. */
  module: string;
}

const KIND = 'Requirement';
const ON_CLASS = 'nest-mcp-kit:requirements';

const ofClass = (type: object): Requirement[] =>
  (Reflect.getMetadata(ON_CLASS, type) as Requirement[] | undefined) ?? [];

/** For a decorator that an extension acts on: stops the boot wherever it would be ignored. */
export function RequiresExtension(requirement: Requirement): ClassDecorator & MethodDecorator {
  return (target: object, key?: string | symbol, descriptor?: PropertyDescriptor) => {
    if (key === undefined) Reflect.defineMetadata(ON_CLASS, [...ofClass(target), requirement], target);
    else markMethod(KIND, requirement)(target, key, descriptor as PropertyDescriptor);
  };
}

/** A class with no decorated method yields no declaration, so `checkRequirements` never sees it. */
export function checkIdleClasses(providers: readonly InstanceWrapper[], report: BootReport): void {
  for (const { metatype } of providers) {
    if (!metatype || !Reflect.hasOwnMetadata(ON_CLASS, metatype) || isDecorated(metatype)) continue;
    for (const { decorator } of ofClass(metatype))
      report.add(
        metatype.name,
        `${decorator} has no effect on a class that MCP does not serve. Add @Tool to a method, or remove it.`,
      );
  }
}

export function checkRequirements(
  declarations: readonly Declaration[],
  has: (extension: string) => boolean,
  report: BootReport,
): void {
  const served = new Set(declarations.filter(({ kind }) => kind !== KIND).map(({ label }) => label));
  for (const { kind, options, type, label } of declarations) {
    for (const { decorator, extension, module } of kind === KIND ? [options as Requirement] : ofClass(type)) {
      if (!has(extension)) report.add(label, `${decorator} has no effect. Import ${module}.`);
      if (!served.has(label))
        report.add(
          label,
          `${decorator} has no effect on a method that MCP does not serve. Add @Tool, or remove it.`,
        );
    }
  }
}
