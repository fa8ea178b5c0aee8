# The demo ERP through its APIs: SOAP with the context's own login, and REST with the site's token.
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
separate_logins: true
api:
  id: erpclerk
  secret: app-secret
  login:
    - http: POST /api/token
      form:
        app_id: ${api.id}
        app_secret: ${api.secret}
      pick: {token: access_token, expires_in: expires_in}
  header:
    Authorization: Bearer ${token}
