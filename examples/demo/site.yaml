# The demo ERP. --demo uses this folder by itself. To use it with --config, start the ERP with: erpclerk demo --listen 127.0.0.1:8100
url: ${env.ERP_URL}
accounts:
  - {user: clerk, password: clerk-pass}
logged_out: {field: 密码}
login:
  - navigate: /Login.aspx
  - fill:
      用户名: ${account.user}
      密码: ${account.password}
  - click: 登录
# The draft lives in the server's session, so each context has a login of its own.
separate_logins: true
