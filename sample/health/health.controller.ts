import { Controller, Get } from '@nestjs/common';
import { Public } from '../auth/public.decorator.js';
import { Database } from '../database/database.js';

@Controller('health')
export class HealthController {
  constructor(private readonly database: Database) {}

  // Redis is left out: without it, an instance still serves every call that keeps no state.
  @Public()
  @Get()
  async check(): Promise<{ status: 'ok' }> {
    await this.database.query('SELECT 1', []);
    return { status: 'ok' };
  }
}
