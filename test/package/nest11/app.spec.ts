import { Test } from '@nestjs/testing';
import { createMcpTestClient } from 'nest-mcp-kit/testing';
import { AppModule } from './app.module';

it.each(['2026-07-28', '2025-11-25'] as const)(
  "serves MCP %s under the app's own jest",
  async (protocolVersion) => {
    const module = await Test.createTestingModule({ imports: [AppModule] }).compile();
    const app = module.createNestApplication();
    try {
      const mcp = await createMcpTestClient(app, { protocolVersion });
      const { structuredContent } = await mcp.callTool<{ sum: number }>('math_add', { a: 2, b: 3 });
      expect(structuredContent?.sum).toBe(5);
    } finally {
      await app.close();
    }
  },
);
