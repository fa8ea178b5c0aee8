// All that the console says, in English and in Chinese.

const WORDS: Record<string, [string, string]> = {
  pool: ['Sites', '站点'], 'pool.about': ['Browser contexts and logins of each ERP.', '各 ERP 的浏览器上下文与登录状态。'],
  live: ['Live view', '实时画面'], 'live.about': ['Click into the page to work it with your own mouse and keyboard.', '点击画面，即可用自己的鼠标和键盘操作。'],
  runs: ['Runs', '运行记录'], 'runs.about': ['The newest hundred, with each step.', '最近一百次运行及其每一步。'],
  approvals: ['Approvals', '审批'], 'approvals.about': ['Nothing here is saved yet. An approval holds for exactly these figures.', '以下内容均未保存。批准仅对所示数据有效。'],
  unresolved: ['To resolve', '待核实'], 'unresolved.about': ['These may or may not be in the ERP. Look there before you answer.', '这些记录可能已写入 ERP，请先到 ERP 中核对。'],
  audit: ['Audit', '审计'], 'audit.about': ['Every call, chained by hash.', '每一次调用，以哈希链接。'],
  succeeded: ['Succeeded', '成功'], failed: ['Failed', '失败'], unknown: ['Unknown', '未知'], partial: ['Partial', '部分保存'], running: ['Running', '运行中'],
  previewed: ['Previewed', '已预览'], awaiting_approval: ['Awaiting approval', '待审批'], ok: ['OK', '正常'], down: ['Down', '无法连接'], denied: ['Denied', '已拒绝'], sending: ['Sending', '发送中'],
  token: ['Token', '令牌'], 'token.about': ['Paste a token from erpclerk token create.', '请粘贴 erpclerk token create 生成的令牌。'], enter: ['Sign in', '登录'], leave: ['Sign out', '退出'], language: ['中文', 'English'],
  busy: ['Busy', '使用中'], idle: ['Idle', '空闲'], waiting: ['Waiting', '排队'], limit: ['Limit', '上限'], accounts: ['Accounts', '账号'], tabs: ['Open tabs', '打开的标签页'],
  loggedIn: ['Logged in', '已登录'], loggedOut: ['Not logged in', '未登录'], minutes: ['min left', '分钟后到期'], byHand: ['Log in by hand', '手动登录'], record: ['Record a flow', '录制流程'], login: ['Login', '登录'],
  flowName: ['Name of the new flow', '新流程名称'], watch: ['Watch', '查看'], captions: ['Show captions', '显示字段标题'], done: ['Done', '完成'], saved: ['Saved', '已保存'], accept: ['OK', '确定'], dismiss: ['Cancel', '取消'],
  time: ['Time', '时间'], status: ['Status', '状态'], site: ['Site', '站点'], flow: ['Flow', '流程'], caller: ['Caller', '调用方'], key: ['Record', '业务键'], tool: ['Tool', '工具'], arguments: ['Arguments', '参数'], run: ['Run', '运行'],
  input: ['Input', '输入'], output: ['Figures', '结果'], form: ['The form', '表单内容'], steps: ['Steps', '步骤'], messages: ['The ERP said', 'ERP 提示'], all: ['All statuses', '全部状态'], approvedBy: ['Approved by', '批准人'],
  approve: ['Approve', '批准'], reject: ['Reject', '驳回'], reason: ['Reason, if you reject', '驳回原因'], look: ['Look it up again', '再次查询'], isSaved: ['It is in the ERP', '已在 ERP 中'], notSaved: ['It is not there', '未保存'],
  number: ['Its number in the ERP', 'ERP 中的单号'], sure: ['It can then be entered again. Have you looked in the ERP?', '确认后可再次录入。是否已在 ERP 中核对？'], verify: ['Verify the chain', '校验哈希链'], whole: ['The chain is whole. Entries:', '哈希链完整，条目数：'],
  noTabs: ['No tab is open.', '没有打开的标签页。'], noRuns: ['No runs yet.', '暂无运行记录。'], nothing: ['Nothing is waiting for you.', '没有待处理事项。'],
};

export const isChinese = (localStorage.getItem('language') ?? navigator.language).startsWith('zh');

/** A word that has no translation, such as an error's code, stays as it is. */
export const say = (word: string): string => (Object.hasOwn(WORDS, word) ? WORDS[word]![isChinese ? 1 : 0] : word);

export function switchLanguage(): void {
  localStorage.setItem('language', isChinese ? 'en' : 'zh');
  location.reload();
}
