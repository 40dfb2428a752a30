/** Keeps the head and the tail of a text, and says how much lay between them. */
export function clip(text: string, limit: number): string {
  const output = new CappedOutput(limit);
  output.add(text);
  return output.toString();
}

/** Collects output in bounded memory. */
export class CappedOutput {
  private head = "";
  private tail = "";
  private total = 0;
  private readonly half: number;

  constructor(limit: number) {
    this.half = Math.ceil(limit / 2);
  }

  add(text: string): void {
    const room = this.half - this.head.length;
    this.total += text.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    if (this.tail.length > 2 * this.half) this.tail = this.tail.slice(-this.half);
  }

  toString(): string {
    const tail = this.tail.slice(-this.half);
    const dropped = this.total - this.head.length - tail.length;
    return dropped > 0 ? `${this.head}\n[… ${dropped} characters left out …]\n${tail}` : this.head + tail;
  }
}

export interface CaptureOptions {
  /** The number of characters to keep of each stream. Default: 200,000. */
  outputLimit?: number;
  /** Called with all output as it arrives, whatever the limit. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
}

export interface CapturedOutput {
  stdout: string;
  stderr: string;
  /** Both streams, in the order of arrival. */
  output: string;
}

/** Collects both streams of a command, for whatever runs it. */
export function capture({ outputLimit = 200_000, onOutput }: CaptureOptions): {
  add(text: string, stream: "stdout" | "stderr"): void;
  texts(): CapturedOutput;
} {
  const capped = () => new CappedOutput(outputLimit);
  const kept = { stdout: capped(), stderr: capped(), output: capped() };
  return {
    add(text, stream) {
      kept[stream].add(text);
      kept.output.add(text);
      onOutput?.(text, stream);
    },
    texts: () => ({ stdout: `${kept.stdout}`, stderr: `${kept.stderr}`, output: `${kept.output}` }),
  };
}
