export { serveStdio } from './serve-stdio.js';
export type { StdioApp, StdioOptions } from './stdio.options.js';
