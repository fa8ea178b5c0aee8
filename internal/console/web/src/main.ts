// The console's frame: signing in, the menu, and which view is on show.
import { call, Refused, session, type Overview } from './api';
import { button, fill, h, onChange, repeat, report } from './dom';
import { auditView } from './views/audit';
import { liveView } from './views/live';
import { poolView } from './views/pool';
import { approvalsView, runsView, unresolvedView } from './views/runs';
import type { View } from './views/view';
import { isChinese, say, switchLanguage } from './words';

const VIEWS: Record<string, View> = { pool: poolView, live: liveView, runs: runsView, approvals: approvalsView, unresolved: unresolvedView, audit: auditView };

const brand = (): HTMLElement => h('div', 'brand', h('img', { src: 'icon.svg', alt: '' }), 'erpclerk');
const place = (): string[] => location.hash.slice(1).split('/');

function signIn(problem: string): void {
  const token = h('input', { type: 'password', placeholder: say('token'), ariaLabel: say('token'), autofocus: true });
  const enter = button(say('enter'), () => {
    session.start(token.value.trim());
    return start();
  }, 'main');
  token.onkeydown = (event) => void (event.key === 'Enter' && enter.click());
  fill(document.body, h('div', 'card entry', brand(), h('p', 'soft', say('token.about')), token, enter, button(say('language'), switchLanguage), problem && h('p', 'note', problem)));
}

function drawMenu(nav: HTMLElement, { caller, role, admin, counts, tabs }: Overview): void {
  const numbers: Record<string, number | undefined> = { live: tabs.length, approvals: counts.awaiting_approval, unresolved: (counts.unknown ?? 0) + (counts.partial ?? 0) };
  const links = Object.keys(VIEWS).filter((name) => name !== 'audit' || admin).map((name) =>
    h('a', { href: `#${name}`, className: name === (place()[0] || 'pool') ? 'here' : '' }, h('span', {}, say(name)), !!numbers[name] && h('span', 'count', numbers[name])));
  fill(nav, brand(), links, h('footer', {}, h('b', {}, caller), h('div', {}, role), button(say('language'), switchLanguage), button(say('leave'), () => session.end())));
}

async function start(): Promise<void> {
  const [name, tab, token] = place();
  if (token) { // the link that record and login print
    session.start(token);
    history.replaceState(null, '', `#${name}/${tab}`);
  }
  if (!session.token()) return signIn('');
  let overview: Overview;
  try {
    overview = await call<Overview>('overview');
  } catch (error) {
    return signIn((error as Error).message);
  }
  const [nav, main] = [h('nav'), h('main')];
  let [visit, follow] = [new AbortController(), (facts: Overview): void => void facts];
  const show = (): void => {
    visit.abort();
    visit = new AbortController();
    const [view = '', id = ''] = place();
    drawMenu(nav, overview);
    follow = onChange((Object.hasOwn(VIEWS, view) ? VIEWS[view]! : poolView)({ main, id, left: visit.signal, overview }) ?? (() => undefined));
    follow(overview);
  };
  const menu = onChange((facts: Overview) => drawMenu(nav, { ...facts, sites: [] }));
  fill(document.body, nav, main);
  window.onhashchange = show;
  show();
  repeat(new AbortController().signal, 1500, async () => {
    overview = await call<Overview>('overview').catch((error: unknown) => {
      if (error instanceof Refused && error.status === 401) session.end();
      return overview;
    });
    menu({ ...overview, sites: [] });
    follow(overview);
  });
}

document.documentElement.lang = isChinese ? 'zh' : 'en';
start().catch(report);
