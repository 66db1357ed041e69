import { z } from 'zod';
import { aFunction, validate } from '../base/validate.js';
import { duration } from '../calendar/duration.js';
import type { Inbox } from './inbox.js';
import { connectToS3 } from './s3/connection.js';

export interface S3Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

export interface S3Options {
  bucket: string;
  /** The default is the AWS SDK's, such as `AWS_REGION`. With an `endpoint` it is `AWS_REGION`, or else `us-east-1`. */
  region?: string;
  /** The URL of a store other than Amazon's. */
  endpoint?: string;
  /** Keys, or a function that gets them. Without it the AWS SDK looks in the environment, its files and the role. */
  credentials?: S3Credentials | (() => Promise<S3Credentials>);
  /** Puts the bucket in the URL's path instead of its host name. The default is true with an `endpoint`. */
  forcePathStyle?: boolean;
  /** How long the store may stay silent. The default is `'30s'`. */
  timeout?: string;
}

function isPlainUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, search } = new URL(text);
  return ['http:', 'https:'].includes(protocol) && !username && !password && !search;
}

const headerText = z.string().regex(/^[!-~]+$/, 'must not be empty or hold a space or a line break');

const keys = z.strictObject({
  accessKeyId: headerText,
  secretAccessKey: z.string().min(1, 'must not be empty'),
  sessionToken: headerText.optional(),
});

const s3Options = z.strictObject({
  bucket: z.string().regex(/^[\w.-]+$/, "must be the bucket's name alone, such as 'reports'"),
  region: z
    .string()
    .regex(/^[a-z\d-]+$/i, "must be a region's name, such as 'eu-west-1'")
    .optional(),
  endpoint: z.string().refine(isPlainUrl, 'must be an http or https URL with no user, password or query').optional(),
  credentials: z
    .union([keys, aFunction<() => Promise<S3Credentials>>()], 'must have an accessKeyId and a secretAccessKey')
    .optional(),
  forcePathStyle: z.boolean().optional(),
  timeout: duration.refine((length) => length > 0, 'must be longer than zero').prefault('30s'),
});

export type S3Settings = z.output<typeof s3Options>;

/** A bucket of Amazon S3, or of a store with the same API. It needs the package `@aws-sdk/client-s3`. */
export function s3(options: S3Options): Inbox {
  const settings = validate(s3Options, options, 's3()');
  const origin = `s3://${settings.bucket}`;
  return { origin, listsOnlyWholeFiles: true, connect: (signal) => connectToS3(settings, origin, signal) };
}
