export { expire } from './expire.js';
export { expireOne } from './expire-one.js';
export { reconcile } from './reconcile.js';
export { reconcileOnSchedule } from './reconcile-on-schedule.js';
export { runOnSchedule } from './run-on-schedule.js';
// One workflow under each kind's name, which is what the Web UI shows.
export { runSlots as batch, runSlots as sequence, runSlots as task } from './steps.js';
