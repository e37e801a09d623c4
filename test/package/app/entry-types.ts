// These can be used with no optional peer, so their types must need none. The app does not set `skipLibCheck`.
export type * as Apps from 'nest-mcp-kit/apps';
export type * as Auth from 'nest-mcp-kit/auth';
export type * as Extension from 'nest-mcp-kit/extension';
export type * as Stdio from 'nest-mcp-kit/stdio';
export type * as Testing from 'nest-mcp-kit/testing';
export type * as Tasks from 'nest-mcp-kit/tasks';
