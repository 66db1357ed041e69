import { Refusal } from '../../base/errors.js';

/** The text holds no table of payments, or not the one asked for. In a workbook, another sheet may. */
export class NoTable extends Refusal {}
