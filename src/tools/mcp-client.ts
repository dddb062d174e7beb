import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  Client,
  type ProgressCallback,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { AttemptError, messageOf } from '../core/errors.ts';
import { maskSecrets } from '../core/secret.ts';
import { VERSION } from '../core/version.ts';
import type { Environment } from '../sandbox/process.ts';
import { startProcess } from '../sandbox/start.ts';
import { CUT_SHORT_CALL, toFailure } from './mcp-result.ts';
import type { ToolRequest, ToolServer } from './served-tools.ts';

const STDERR_TAIL_BYTES = 1000;
const START_MS = 60_000;
/** How long a server gets to hear of a cancelled call and put its things away. */
const FAREWELL_MS = 500;
const MAX_TOOL_PAGES = 1000;

export type Address =
  { argv: string[]; cwd: string; env: Environment } | { url: string; headers: Record<string, string> };

interface Link {
  client: Client;
  /** What the server said as it died. */
  explain(): string;
  close(): Promise<void>;
}

/** One MCP server. If it dies, the call in flight fails, and the next call starts it again. */
export class McpClient implements ToolServer {
  readonly #name: string;
  readonly #address: Address;
  readonly #timeoutMs: number;
  readonly #links: Promise<Link>[] = [];
  #current: Promise<Link> | undefined;
  #isClosed = false;

  constructor(name: string, address: Address, timeoutMs: number) {
    this.#name = name;
    this.#address = address;
    this.#timeoutMs = timeoutMs;
  }

  async listTools(signal: AbortSignal): Promise<Tool[]> {
    const { client } = await this.#connect(signal);
    try {
      return (await client.listTools(undefined, { signal })).tools;
    } catch (cause) {
      if (hasSdkErrorCode(cause, SdkErrorCode.ListPaginationExceeded))
        throw new AttemptError('permanent', `The MCP server ${this.#name} has over ${MAX_TOOL_PAGES} pages of tools.`);
      throw new AttemptError('transient', `The MCP server ${this.#name} did not list its tools: ${messageOf(cause)}.`, {
        cause,
      });
    }
  }

  async callTool({ tool, input, idempotencyKey, signal, onProgress }: ToolRequest): Promise<CallToolResult> {
    const connecting = this.#connect(signal);
    const link = await connecting;
    try {
      const request = { name: tool, arguments: input, _meta: { 'gatework/idempotencyKey': idempotencyKey } };
      const onprogress: ProgressCallback = ({ progress, total, message }) =>
        onProgress(message ?? `${progress}${total ? ` of ${total}` : ''}`);
      const options = { timeout: this.#timeoutMs, resetTimeoutOnProgress: true, onprogress };
      return await link.client.callTool(request, { ...options, signal });
    } catch (error) {
      signal.throwIfAborted();
      if (isErrorInResponse(error)) return toFailure(messageOf(error));
      const isClosed = !hasSdkErrorCode(error, SdkErrorCode.RequestTimeout);
      if (isClosed && this.#current === connecting) this.#current = undefined;
      return toFailure(`${CUT_SHORT_CALL}: ${messageOf(error)}. ${link.explain()}`.trim());
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled(this.#links.map(async (link) => (await link).close()));
  }

  #connect(signal: AbortSignal): Promise<Link> {
    if (this.#isClosed) return Promise.reject(new Error('The conversation has ended.'));
    if (this.#current) return this.#current;
    const forget = (): void => {
      if (this.#current === connecting) this.#current = undefined;
    };
    const connecting = this.#open(signal, forget);
    connecting.catch(forget);
    this.#links.push(connecting);
    this.#current = connecting;
    return connecting;
  }

  async #open(signal: AbortSignal, onEnd: () => void): Promise<Link> {
    const client = new Client({ name: 'gatework', version: VERSION }, { listMaxPages: MAX_TOOL_PAGES });
    client.onclose = onEnd;
    const { transport, explain, close } =
      'url' in this.#address ? dial(client, this.#address) : await launch(this.#address);
    const link = { client, explain, close: () => close().finally(() => client.close()) };
    try {
      await client.connect(transport, { signal, timeout: START_MS });
      return link;
    } catch (cause) {
      await link.close();
      signal.throwIfAborted();
      throw new AttemptError(
        'transient',
        `The MCP server ${this.#name} did not start: ${messageOf(cause)}. ${explain()}`.trim(),
        { cause },
      );
    }
  }
}

function hasSdkErrorCode(error: unknown, code: SdkErrorCode): boolean {
  return error instanceof SdkError && error.code === code;
}

/** Returns whether `error` is about a response that the server sent, as opposed to a timeout or a transport failure. */
function isErrorInResponse(error: unknown): boolean {
  return error instanceof ProtocolError || hasSdkErrorCode(error, SdkErrorCode.InvalidResult);
}

type Line = Omit<Link, 'client'> & { transport: Transport };

/** The library's own stdio client would start a process that outlives a killed worker. */
async function launch({ argv, cwd, env }: Extract<Address, { argv: string[] }>): Promise<Line> {
  const { StdioServerTransport: StreamTransport } = await import('@modelcontextprotocol/server/stdio');
  const { child, stop } = startProcess(argv, cwd, env);
  // The transport closes when its input ends, which could fail a call before the server's last `stderr` output is read.
  const transport = new StreamTransport(child.stdout.pipe(new PassThrough(), { end: false }), child.stdin);
  let stderr: Buffer = Buffer.alloc(0);
  child.stderr.on('data', (chunk: Buffer) => {
    stderr = maskSecrets(Buffer.concat([stderr, chunk])).subarray(-STDERR_TAIL_BYTES);
  });
  let wasTooLong = false;
  transport.onerror = ({ message }) => {
    wasTooLong ||= message.includes('exceeded maximum size');
  };
  // What it printed last is read first.
  const ended = once(child, 'exit')
    .catch(() => {})
    .then(() => sleep(20))
    .then(() => transport.close());
  return {
    transport,
    explain: () => (wasTooLong ? 'Its answer was over the limit of 10 MiB.' : stderr.toString().trim()),
    async close() {
      child.stdin.end();
      await Promise.race([ended, sleep(FAREWELL_MS, undefined, { ref: false })]);
      await stop();
    },
  };
}

function dial(client: Client, { url, headers }: Extract<Address, { url: string }>): Line {
  // A redirect would carry the secret headers to another host.
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers, redirect: 'error' } });
  // A stream that breaks leaves its call waiting, so the server is asked whether it is still there.
  let isAsking = false;
  client.onerror = async () => {
    if (isAsking || !client.getServerVersion()) return;
    isAsking = true;
    await client.ping({ timeout: START_MS }).catch((error) => (isErrorInResponse(error) ? undefined : client.close()));
    isAsking = false;
  };
  const close = async (): Promise<void> => {
    await Promise.race([transport.terminateSession().catch(() => {}), sleep(FAREWELL_MS, undefined, { ref: false })]);
  };
  return { transport, explain: () => '', close };
}
