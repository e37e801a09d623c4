// `node -r ./test/support/register.cjs file.ts` runs a fixture from source, resolving imports as jest does.
const { existsSync } = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { transformFileSync } = require('@swc/core');
const swcOptions = require('./swc-options.cjs');

const lib = path.join(__dirname, '../../lib');
const resolveFilename = Module._resolveFilename;

function sourceOf(request, parent) {
  const entry = /^nest-mcp-kit(\/\w+)?$/.exec(request);
  if (entry) return path.join(lib, entry[1] ?? '', 'index.ts');
  if (!request.startsWith('.') || !parent?.filename?.endsWith('.ts')) return request;
  const source = path.resolve(path.dirname(parent.filename), request.replace(/\.js$/, '.ts'));
  return existsSync(source) ? source : request;
}

Module._resolveFilename = (request, parent, ...rest) =>
  resolveFilename.call(Module, sourceOf(request, parent), parent, ...rest);

require.extensions['.ts'] = (module, filename) =>
  module._compile(transformFileSync(filename, swcOptions).code, filename);
