import { Module } from '@nestjs/common';
import { Database, EmbeddedDatabase, PostgresDatabase } from './database.js';
import { SCHEMA } from './schema.js';

async function openDatabase(): Promise<Database> {
  const url = process.env.DATABASE_URL;
  const database = url ? new PostgresDatabase(url) : new EmbeddedDatabase();
  await database.script(SCHEMA);
  return database;
}

@Module({ providers: [{ provide: Database, useFactory: openDatabase }], exports: [Database] })
export class DatabaseModule {}
