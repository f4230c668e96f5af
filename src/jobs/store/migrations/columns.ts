import { type ColumnDefinitionBuilder, sql } from "kysely";

type Column = (column: ColumnDefinitionBuilder) => ColumnDefinitionBuilder;

export const key: Column = (column) => column.primaryKey();
export const given: Column = (column) => column.notNull();
export const now: Column = (column) => column.notNull().defaultTo(sql`now()`);
export const ofJob: Column = (column) => column.notNull().references("jobs.id").onDelete("cascade");
