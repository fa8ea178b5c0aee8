// The script's entry. It runs in an isolated world, so the page's replaced built-ins do not reach it.
import { api } from './api';
import { Problem } from './find/query';
import { elementOf } from './handles';
import { Refusal } from './refusal';

declare const erpclerkRoot: ((payload: string) => void) | undefined;

async function call(name: keyof typeof api, argument: never): Promise<string> {
  try {
    return JSON.stringify({ value: (await Promise.resolve<unknown>(api[name](argument))) ?? null });
  } catch (error) {
    if (error instanceof Refusal) return JSON.stringify({ error: { code: 'invalid_input', message: error.message } });
    if (error instanceof Problem) return JSON.stringify({ error: { ...error, message: error.message } });
    throw error;
  }
}

// A frame that its parent can look into is worked from there.
if (!window.frameElement) {
  Object.assign(globalThis, { erpclerk: { call, element: elementOf } });
  if (window !== window.top && typeof erpclerkRoot === 'function') erpclerkRoot('');
}
