const swcOptions = require('./test/support/swc-options.cjs');

// jest's ESM mode cannot load the Fastify adapter on Node 20, so ESM-only packages are compiled to CommonJS.
const esmOnly = ['@nestjs', 'jose', 'path-to-regexp', 'cookie'];
// PGlite loads its parts with import(), which jest refuses in CommonJS until it is compiled to require().
const compiled = [...esmOnly, '@electric-sql'];

module.exports = {
  testMatch: ['<rootDir>/(test|sample)/**/*.spec.ts'],
  modulePathIgnorePatterns: ['<rootDir>/(dist|build)/', '<rootDir>/test/(bench|package)/'],
  transform: { '\\.(ts|m?js)$|pglite.*\\.cjs$': ['@swc/jest', swcOptions] },
  transformIgnorePatterns: [`/node_modules/(?!(.*/)?(${compiled.join('|')})/)`],
  moduleNameMapper: {
    '^nest-mcp-kit$': '<rootDir>/lib/index.ts',
    '^nest-mcp-kit/(\\w+)$': '<rootDir>/lib/$1/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  globalSetup: '<rootDir>/test/redis/installed.cjs',
  setupFiles: ['reflect-metadata'],
  testTimeout: 60_000,
  maxWorkers: 2,
};
