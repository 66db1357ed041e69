export { DBOS } from '@dbos-inc/dbos-sdk';
export * as graphile from 'graphile-worker';
