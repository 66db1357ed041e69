import type { Answer, ofJob } from '../../api/client.js';

export type Period = Answer<typeof ofJob.period.$get>;
