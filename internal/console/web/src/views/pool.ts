import { call, type Site, type Tab } from '../api';
import { button, cells, fill, h, heading, pill, table } from '../dom';
import { say } from '../words';
import type { View } from './view';

async function attend(site: string, flow: string): Promise<void> {
  location.hash = `live/${await call<string>('attend', {}, { site, flow })}`;
}

function siteCard(site: Site, admin: boolean): HTMLElement {
  const { contexts_busy: busy, contexts_idle: idle, contexts_limit: limit } = site;
  const record = (): Promise<void> | undefined => {
    const name = prompt(say('flowName'));
    return name ? attend(site.site, name) : undefined;
  };
  const logins = (site.logins ?? []).flatMap(({ user, logged_in: isIn, expires_in_seconds: left }) =>
    [h('dt', {}, user), h('dd', {}, say(isIn ? 'loggedIn' : 'loggedOut'), left !== undefined && h('span', 'soft', ` · ${Math.ceil(left / 60)} ${say('minutes')}`))]);
  return h('section', 'card',
    h('div', 'row apart', h('h2', {}, site.site), pill(!site.reachable ? 'down' : site.problem ? 'failed' : 'ok')),
    h('div', 'figures', Object.entries({ busy, idle, waiting: site.waiting, limit }).map(([name, count]) => h('div', {}, h('b', {}, count), say(name)))),
    h('div', 'slots', Array.from({ length: limit }, (_, i) => h('i', i < busy ? 'busy' : i < busy + idle ? 'idle' : ''))),
    logins.length > 0 && [h('h3', {}, say('accounts')), h('dl', {}, logins)],
    site.problem && h('p', 'note', `${site.problem}\n${site.fix}`),
    admin && h('div', 'row below', button(say('record'), record), logins.length > 0 && button(say('byHand'), () => attend(site.site, ''))));
}

export function tabTable(tabs: Tab[]): HTMLElement {
  const rows = tabs.map(({ tab, site, caller, purpose }) => h('tr', {}, cells([h('code', {}, tab), site, caller, purpose && pill(purpose), button(say('watch'), () => (location.hash = `live/${tab}`))])));
  return h('div', 'card flush', table([say('tabs'), say('site'), say('caller'), '', ''], rows));
}

export const poolView: View = ({ main }) => ({ sites, tabs, admin }) =>
  fill(main, heading('pool'), h('div', 'cards', sites.map((site) => siteCard(site, admin))), tabs.length > 0 && tabTable(tabs));
