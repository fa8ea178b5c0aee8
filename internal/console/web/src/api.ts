// The console's calls, and the shapes of their answers.

export interface Site {
  site: string;
  reachable: boolean;
  problem?: string;
  fix?: string;
  contexts_idle: number;
  contexts_busy: number;
  contexts_limit: number;
  waiting: number;
  logins?: { user: string; logged_in: boolean; expires_in_seconds?: number }[];
}

export interface Tab {
  tab: string;
  site: string;
  caller: string;
  purpose?: 'record' | 'login';
}

export interface Overview {
  caller: string;
  role: string;
  approves: boolean;
  admin: boolean;
  sites: Site[];
  tabs: Tab[];
  counts: Record<string, number>;
}

export interface Run {
  run_id: string;
  site: string;
  flow: string;
  caller: string;
  key?: string;
  started: string;
  status: string;
  step?: string;
  digest?: string;
  approved_by?: string;
  screenshot?: string;
  input: Record<string, unknown>;
  output?: Record<string, unknown>;
  error?: { code: string; message: string };
  messages?: string[];
  preview?: { label: string; row?: number; value: string }[];
  trail: { title: string; ms: number; picture?: string }[] | null;
}

export class Refused extends Error {
  constructor(message: string, readonly status: number) {
    super(message);
  }
}

/** The token lasts as long as the browser's tab, and is never a cookie that another site could make it send. */
export const session = {
  token: (): string => sessionStorage.getItem('token') ?? '',
  start: (token: string): void => sessionStorage.setItem('token', token),
  end(): void {
    sessionStorage.clear();
    location.reload();
  },
};

/** With a body, it is a POST. */
export async function call<T>(path: string, query: Record<string, string> = {}, body?: object): Promise<T> {
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, {
    method: body ? 'POST' : 'GET', body: body && JSON.stringify(body), headers: { Authorization: `Bearer ${session.token()}` },
  });
  const answer = (await response.json()) as T & { error: { message: string; hint?: string } };
  if (!response.ok) throw new Refused([answer.error.message, answer.error.hint].filter(Boolean).join('\n'), response.status);
  return answer;
}
