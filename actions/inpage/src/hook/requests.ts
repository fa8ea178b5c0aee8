import { cause, finish, isLoad, now, start, type Work } from './work';

/** A request that a page load leaves open for longer than this is a poll. */
const LOAD_GRACE = 1500;
/** A request is "sent again as it ends" within this time. */
const RESEND = 600;
/** Push channels say what they are. */
const PUSH = /(^|[/._-])(long-?poll(ing)?|poll|cometd?|bus|heartbeat|keep-?alive|signalr|socket\.io|sockjs)([/._?-]|$)/i;

interface Request extends Work {
  address: string;
  body: unknown;
  ended: number;
  /** How many times in a row it was sent again as it ended. */
  repeats: number;
}

const addListener = EventTarget.prototype.addEventListener;
const recent: Request[] = [];

function begin(method: string, url: string, body: unknown): Request {
  // Polls carry a time or a counter to get past caches.
  const address = `${method} ${url.replace(/([?&](_|t|ts|r|rnd|rand|random|time|timestamp|since|last\w*|seq|ack)=|\?)[\d.]+/gi, '$1')}`;
  const request: Request = { action: cause(), until: Infinity, address, body: body ?? '', ended: 0, repeats: 0 };
  for (let i = 0; i < recent.length; i++) {
    const earlier = recent[i]!;
    if (earlier.address !== address || earlier.body !== request.body || now() - earlier.ended > RESEND) continue;
    // An action may well repeat the last action's request. One that is sent from its own answer has no event behind it.
    const unprompted = now() - earlier.ended < 20 && !window.event?.isTrusted;
    const fromAnswer = window.event?.target instanceof XMLHttpRequest;
    if (earlier.action === request.action || (earlier.until === 0 && (unprompted || fromAnswer))) request.repeats = earlier.repeats + 1;
  }
  // A page may ask the same thing twice in a row. The second is awaited as long as a load's; a third is a poll.
  if (request.repeats > 1 || (PUSH.test(url.split('?')[0] ?? '') && (isLoad() || request.repeats > 0 || !window.event?.isTrusted || method === 'GET'))) request.until = 0;
  else if (isLoad() || request.repeats > 0) request.until = now() + LOAD_GRACE;
  start(request);
  return request;
}

function noteEnd(request: Request): void {
  request.ended = now();
  if (request.until < request.ended) request.until = 0;
  if (recent.push(request) > 8) recent.shift();
}

function watchXHR(): void {
  const proto = XMLHttpRequest.prototype;
  const { open, send } = proto;
  const opened = new WeakMap<XMLHttpRequest, { method: string; url: string; request?: Request }>();
  // Added before the page's own listeners where it can be, so that a resend from those finds the end noted.
  function onState(this: XMLHttpRequest): void {
    const request = opened.get(this)?.request;
    if (this.readyState === 4 && request && !request.ended) noteEnd(request);
  }
  proto.open = function (this: XMLHttpRequest, ...args: unknown[]) {
    const replaced = opened.get(this)?.request;
    if (replaced) finish(replaced);
    opened.set(this, { method: String(args[0]).toUpperCase(), url: String(args[1]) });
    addListener.call(this, 'readystatechange', onState, true);
    open.apply(this, args as Parameters<typeof open>);
  };
  proto.send = function (this: XMLHttpRequest, body) {
    const target = opened.get(this);
    if (!target) return send.call(this, body);
    const request = (target.request = begin(target.method, target.url, body));
    addListener.call(this, 'loadend', () => finish(request), { once: true });
    try {
      send.call(this, body);
    } catch (error) {
      finish(request);
      throw error;
    }
  };
}

function watchFetch(): void {
  const original = window.fetch;
  const then = Promise.prototype.then;
  const FetchRequest = Request;
  const answered = new WeakMap<object, Request>();
  window.fetch = function (input, init) {
    const whole = input instanceof FetchRequest;
    const request = begin((init?.method ?? (whole ? input.method : 'GET')).toUpperCase(), whole ? input.url : String(input), init?.body);
    const end = (): void => {
      noteEnd(request);
      finish(request);
    };
    const succeed = (response: Response): Response => {
      answered.set(response, request);
      end();
      return response;
    };
    const fail = (error: unknown): never => {
      end();
      throw error;
    };
    return then.call(original.call(window, input, init), succeed, fail) as Promise<Response>;
  };
  // Reading the body is the rest of the request.
  const readers = Response.prototype as unknown as Record<string, (this: Response) => Promise<unknown>>;
  for (const name of ['text', 'json', 'blob', 'arrayBuffer', 'formData']) {
    const read = readers[name]!;
    readers[name] = function () {
      const request = answered.get(this);
      const body = read.call(this);
      if (request) {
        const reading: Work = { action: request.action, until: request.until };
        const end = (): void => {
          request.ended = now();
          finish(reading);
        };
        start(reading);
        void then.call(body, end, end);
      }
      return body;
    };
  }
}

export function watchRequests(): void {
  watchXHR();
  watchFetch();
}
