export { reconcile } from './reconcile.js';
export { reconcileOnSchedule } from './reconcile-on-schedule.js';
