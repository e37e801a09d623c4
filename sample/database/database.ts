import { PGlite } from '@electric-sql/pglite';
import { Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Pool } from 'pg';

export abstract class Database implements OnApplicationShutdown {
  abstract query<Row extends object>(sql: string, values: unknown[]): Promise<Row[]>;
  /** Runs several statements as one transaction. */
  abstract script(sql: string): Promise<unknown>;
  abstract onApplicationShutdown(): Promise<void>;
}

/** PostgreSQL inside this process: nothing to install, and gone on exit. */
export class EmbeddedDatabase extends Database {
  private readonly pglite = new PGlite();

  async query<Row extends object>(sql: string, values: unknown[]): Promise<Row[]> {
    return (await this.pglite.query<Row>(sql, values)).rows;
  }

  script(sql: string): Promise<unknown> {
    return this.pglite.exec(sql);
  }

  onApplicationShutdown(): Promise<void> {
    return this.pglite.close();
  }
}

export class PostgresDatabase extends Database {
  private readonly pool: Pool;

  constructor(connectionString: string) {
    super();
    this.pool = new Pool({ connectionString });
    // Unheard, the loss of an idle connection would end the process.
    this.pool.on('error', (error) => Logger.warn(error.message, PostgresDatabase.name));
  }

  async query<Row extends object>(sql: string, values: unknown[]): Promise<Row[]> {
    return (await this.pool.query<Row>(sql, values)).rows;
  }

  script(sql: string): Promise<unknown> {
    return this.pool.query(sql);
  }

  onApplicationShutdown(): Promise<void> {
    return this.pool.end();
  }
}
