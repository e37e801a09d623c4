import { isRecord } from '../extension/index.js';
import type { JsonObject } from '../index.js';
import { AUDIENCES, DISPLAY_MODES, PERMISSIONS, type ViewCsp } from './apps.protocol.js';

const CSP_LISTS: (keyof ViewCsp)[] = ['connectDomains', 'resourceDomains', 'frameDomains', 'baseUriDomains'];
// Hosts paste these into a policy, where a space, a quote or a semicolon would widen it.
const ORIGIN = /^(https?|wss?):\/\/(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:\d{1,5})?$/i;
const VIEW_URI = /^ui:\/\/[\w.~-][\w.~:/?@!$&()*+,;=%-]*$/;

const show = (value: unknown): string => JSON.stringify(value);

const isChoiceOf = (value: unknown, allowed: readonly unknown[]): value is unknown[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => allowed.includes(item));

function* cspProblems(csp: unknown): Iterable<string> {
  if (!isRecord(csp)) {
    yield `"csp" is not valid. Give an object with ${CSP_LISTS.join(', ')}.`;
    return;
  }
  for (const [name, origins = []] of Object.entries(csp)) {
    if (!CSP_LISTS.includes(name as keyof ViewCsp))
      yield `"csp.${name}" is unknown. Use ${CSP_LISTS.join(', ')}.`;
    else if (!Array.isArray(origins)) yield `"csp.${name}" is not valid. Give a list of origins.`;
    else
      for (const origin of origins) {
        if (typeof origin !== 'string' || !ORIGIN.test(origin))
          yield `${show(origin)} in "csp.${name}" is not an origin. Write it as https://cdn.example.com or https://*.example.com.`;
      }
  }
}

export function* uriProblems(uri: string): Iterable<string> {
  if (!VIEW_URI.test(uri))
    yield `${show(uri)} is not the URI of a view. Write it as ui://shop/order, with no variables.`;
}

export function* viewProblems(ui: JsonObject): Iterable<string> {
  const { csp = {}, permissions = {}, domain, prefersBorder = false } = ui;
  const { availableDisplayModes: modes = DISPLAY_MODES, preferredDisplayMode: preferred } = ui;
  yield* cspProblems(csp);
  const isPermission = ([name, value]: [string, unknown]): boolean =>
    isChoiceOf([name], PERMISSIONS) && (value === undefined || isRecord(value));
  if (!isRecord(permissions) || !Object.entries(permissions).every(isPermission))
    yield `"permissions" is not valid. Write it as { camera: {} }, with any of ${PERMISSIONS.join(', ')}.`;
  if (domain !== undefined && (typeof domain !== 'string' || !/^\S+$/.test(domain)))
    yield '"domain" is not valid. Give the one that the host prescribes, or leave it out.';
  if (typeof prefersBorder !== 'boolean') yield '"prefersBorder" is not valid. Give true or false.';
  if (!isChoiceOf(modes, DISPLAY_MODES))
    yield `"availableDisplayModes" is not valid. List one or more of ${DISPLAY_MODES.join(', ')}.`;
  else if (preferred !== undefined && !modes.includes(preferred))
    yield `"preferredDisplayMode" is not available. Give one of ${modes.join(', ')}.`;
}

export function* toolProblems(ui: JsonObject, isView: (uri: string) => boolean): Iterable<string> {
  const { resourceUri, visibility = AUDIENCES } = ui;
  if (resourceUri !== undefined && (typeof resourceUri !== 'string' || !isView(resourceUri)))
    yield `this server has no view at ${show(resourceUri)}. Declare it with @AppResource, or correct "resourceUri".`;
  if (!isChoiceOf(visibility, AUDIENCES)) yield `"visibility" is not valid. List 'model', 'app' or both.`;
  for (const name of ['csp', 'permissions'])
    if (name in ui) yield `hosts ignore "${name}" on a tool. Move it to the @AppResource.`;
}
