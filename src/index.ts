export type { BatchOptions, ChunkContext, Slot, TaskContext, TaskOptions } from './batch/options.js';
export { batch, type Config, defineConfig, type JobDefinition, reconcile, sequence, task } from './config/define.js';
export { insertMany, type InsertOptions } from './db/insert-many.js';
export type { Transaction } from './db/transaction.js';
export type { EffectContext } from './engine/effects.js';
export { Failure, JobError, PassingError, Refusal } from './errors.js';
export type { ReconcileOptions } from './reconcile/definition.js';
