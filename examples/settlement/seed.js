import { readFileSync } from 'node:fs';
import pg from 'pg';

const database = new pg.Client(process.env.DATABASE_URL);
await database.connect();
await database.query(readFileSync(new URL('seed.sql', import.meta.url), 'utf8'));
await database.end();
