const FIRST_SIZE = 100;
const LARGEST_SIZE = 25_600;
const LONGEST_TRANSACTION_MS = 1000;
const LARGEST_CHUNK_BYTES = 8_000_000;
/** Timings are noisy, so a size that is only a little slower than the best does not end the growth. */
const STILL_RISING = 0.85;

const SAMPLED_ROWS = 20;

function bytesOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length;
  return typeof value === 'object' && value
    ? Object.values(value).reduce((sum: number, inner) => sum + bytesOf(inner) + 16, 0)
    : 8;
}

/** A rough size, from a sample. */
export function bytesPerRow(entries: unknown[]): number {
  const step = Math.ceil(entries.length / SAMPLED_ROWS);
  const sample = entries.filter((_, index) => index % step === 0);
  return sample.length ? bytesOf(sample) / sample.length : 1;
}

export interface Observation {
  rows: number;
  ms: number;
  bytesPerRow?: number;
  /** The chunk failed as a whole although no item in it was bad, as when a statement has too many parameters. */
  wasTooLarge?: boolean;
  rolledBack?: boolean;
}

/** Finds a chunk size: doubles it while rows a second rise, and backs off from long, large and failed chunks. */
export class ChunkSizer {
  private ceiling: number;
  private best = { size: 0, rowsPerMs: 0 };
  private slowerInARow = 0;

  constructor(private readonly limits: { fixed?: number; most?: number } = {}) {
    this.ceiling = Math.min(limits.most ?? LARGEST_SIZE, LARGEST_SIZE);
  }

  /** `remembered` is what the lane's last chunk, in any process, chose for this one. */
  size(remembered: number | null): number {
    const { fixed, most = Infinity } = this.limits;
    return Math.max(1, Math.min(fixed ?? Math.min(remembered ?? FIRST_SIZE, this.ceiling), Math.floor(most)));
  }

  next(size: number, { rows, ms, bytesPerRow = 1, wasTooLarge, rolledBack }: Observation): number {
    const half = Math.ceil(size / 2);
    if (wasTooLarge) this.ceiling = half;
    if (wasTooLarge || rolledBack) return this.size(half);

    const rowsPerMs = rows / Math.max(ms, 0.01);
    if (rowsPerMs > this.best.rowsPerMs) this.best = { size, rowsPerMs };
    this.slowerInARow =
      size > this.best.size && rowsPerMs < this.best.rowsPerMs * STILL_RISING ? this.slowerInARow + 1 : 0;
    if (this.slowerInARow >= 3) this.ceiling = half;
    const wanted = this.slowerInARow ? size : 2 * size;
    const bounds = [rows ? rowsPerMs * LONGEST_TRANSACTION_MS : size, LARGEST_CHUNK_BYTES / bytesPerRow];
    return this.size(Math.floor(Math.min(wanted, ...bounds)));
  }
}
