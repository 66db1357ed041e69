export { type Config, defineConfig, reconcile } from './config/define.js';
export { Failure, Refusal } from './errors.js';
export type { ReconcileOptions } from './reconcile/definition.js';
