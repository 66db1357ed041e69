export { readTable } from '../table/read.js';
