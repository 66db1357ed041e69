import type { Format } from '../table/format.js';
import { adyen } from './adyen.js';
import { amazon } from './amazon.js';
import { paypal } from './paypal.js';
import { revolut } from './revolut.js';
import { shopify } from './shopify.js';
import { stripe } from './stripe.js';
import { wise } from './wise.js';

/** A header is tried against these in turn. */
export const PROCESSORS: Format[] = [stripe, adyen, shopify, amazon, revolut, wise, paypal];
