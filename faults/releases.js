// A release is the settings that a deploy may change. daybreak.config.js makes a config of one.
import { DateTime } from 'luxon';

// Zones where it is about noon, so that the date does not change during a run and the month has only one slot.
const ZONES = [0, -1, 1].map((shift) => {
  const hoursBehind = new Date().getUTCHours() - 12 + shift;
  return `Etc/GMT${hoursBehind < 0 ? '' : '+'}${hoursBehind}`;
});
const FEES_CRONS = ['*/10 * * * * *', '3-59/15 * * * * *', '7-59/12 * * * * *'];
const SECONDS_TO_DEPLOY = 20;

const after = (value, values) => values[(values.indexOf(value) + 1) % values.length];
const monthlyAt = ({ second, minute, hour, day }) => `${second} ${minute} ${hour} ${day} * *`;

export const FIRST_RELEASE = {
  timeZone: ZONES[0],
  billingCron: monthlyAt(DateTime.now().setZone(ZONES[0]).set({ hour: 9, minute: 0, second: 0 })),
  feesCron: FEES_CRONS[0],
  firstStep: 'charge',
  columns: ['id', 'name'],
  addedJobs: [],
  limits: {},
};

/** The month has been billed, and its slot now comes again just after the deploy. */
export const withOtherCrons = (release) => ({
  ...release,
  billingCron: monthlyAt(DateTime.now().setZone(release.timeZone).plus({ seconds: SECONDS_TO_DEPLOY })),
  feesCron: after(release.feesCron, FEES_CRONS),
});

export const withOtherZone = (release) => ({ ...release, timeZone: after(release.timeZone, ZONES) });

export const withRenamedStep = (release) => ({ ...release, firstStep: after(release.firstStep, ['charge', 'debit']) });

export const withOtherColumns = (release) => ({
  ...release,
  columns: release.columns.includes('tier') ? ['id', 'name'] : ['id', 'tier', 'name'],
});

export const withAddedJob = (release) => ({
  ...release,
  feesCron: after(release.feesCron, FEES_CRONS),
  addedJobs: [...release.addedJobs, `audit${release.addedJobs.length + 1}`],
});
